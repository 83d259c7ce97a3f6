import { describeError } from '../../base/errors.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { askToResolveConflicts, describeFailure } from '../../sessions/review/mend.ts';
import {
  isFailure,
  mergeSession,
  removeMerged,
  withBranch,
  type BranchSession,
  type MergeFailure,
  type MergeOptions,
} from '../../sessions/review/merge.ts';
import { followMove } from '../../sessions/review/moved.ts';
import { pickSession, rivalsOf } from '../../sessions/tasks/pick.ts';
import { busy, choose, message } from '../ui/dialogs.ts';
import { attention, good, type Line } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';
import { showFailedOutput, watchMerge } from './merge-view.ts';
import type { MergeJob, Merges } from './merges.ts';
import type { Review } from './model.ts';
import { allowUnfinished } from './unfinished.ts';

const KEPT_OUTPUT_BYTES = 64 * 1024;

/** How a merge left things. The screen that it was started from stays open if there is work left. */
interface Aftermath {
  staysOpen: boolean;
  news?: Line;
}

interface Style extends Pick<MergeOptions, 'squash' | 'force'> {
  /** Deletes the session once it has landed. */
  remove: boolean;
  /** Deletes the rest of its group once it has landed. */
  pick: boolean;
}

export async function merge(review: Review): Promise<void> {
  const { ui, merges } = review;
  const outcome = await askAndMerge(ui, merges, withBranch(review.currentSession()));
  if (!outcome) return;
  if (outcome.staysOpen) await review.reload();
  else review.close();
  ui.flash(outcome.news);
}

export async function pick(ui: Ui, merges: Merges, found: Session): Promise<Aftermath> {
  const session = withBranch(await followMove(found, ui.env));
  if (merges.has(session.id)) return showMerge(ui, merges, session);
  return (await askAndMerge(ui, merges, session, rivalsOf(session, ui.env))) ?? { staysOpen: true };
}

/** With `rivals` it is a pick. Gives nothing if the user calls it off. */
async function askAndMerge(
  ui: Ui,
  merges: Merges,
  session: BranchSession,
  rivals: Session[] = [],
): Promise<Aftermath | undefined> {
  const { name, worktree } = session;
  const allowed = await allowUnfinished(ui, session, 'Merge');
  if (!allowed) return undefined;
  const pick = rivals.length > 0;
  const others = rivals.map((rival) => rival.name).join(', ');
  const lines = [
    `This commits what is open, and moves ${worktree.base} once the result has passed the profile's check, if it has one.`,
    ...(pick ? ['', attention(`Once it has landed, this deletes ${others}, uncommitted work included.`)] : []),
  ];
  const title = pick ? `Pick ${name}, and merge it into ${worktree.base}?` : `Merge ${name} into ${worktree.base}?`;
  const style = await choose(ui, { title, lines }, [
    { keys: ['y'], label: 'merge', value: { squash: false, remove: false } },
    { keys: ['s'], label: 'squash', value: { squash: true, remove: false } },
    { keys: ['Y'], label: 'merge and delete', value: { squash: false, remove: true } },
    { keys: ['S'], label: 'squash and delete', value: { squash: true, remove: true } },
  ]);
  if (!style) return undefined;
  merges.set(session.id, startMerge(ui, merges, session, { ...style, ...allowed, pick }));
  return showMerge(ui, merges, session);
}

/** Shows the session's merge while it runs, and then how it ended. The review stays open if there is work left. */
export async function showMerge(ui: Ui, merges: Merges, session: BranchSession): Promise<Aftermath> {
  const job = merges.get(session.id);
  if (job && !job.ending) await watchMerge(ui, job);
  if (!job?.ending) return { staysOpen: false };
  merges.delete(session.id);
  const { ending } = job;
  if ('error' in ending) {
    if (job.cancel.signal.aborted) return { staysOpen: true, news: cancelled(session) };
    throw ending.error;
  }
  const { result, removed, remarks } = ending;
  if (isFailure(result)) return { staysOpen: true, news: await offerMending(ui, session, result) };
  if (remarks.length > 0) await message(ui, { title: 'Merged', lines: remarks });
  return { staysOpen: false, news: landed(session, result.outcome, removed) };
}

function startMerge(ui: Ui, merges: Merges, session: BranchSession, { remove, pick, ...style }: Style): MergeJob {
  const cancel = new AbortController();
  const show = (change: Partial<MergeJob>): void => {
    Object.assign(job, change);
    ui.render();
  };
  const options: MergeOptions = {
    ...style,
    signal: cancel.signal,
    onProgress: (progress) => show({ progress }),
    onOutput: (data) => show({ output: Buffer.concat([job.output, data]).subarray(-KEPT_OUTPUT_BYTES) }),
  };
  // What needs no answer is said in one line, wherever the user is by then. The rest waits for them.
  const tell = (news: Line): void => {
    merges.delete(session.id);
    ui.flash(news);
  };
  const run = async (): Promise<void> => {
    try {
      const { result, removed, remarks } = pick
        ? await pickSession(session, ui.env, options)
        : { result: await mergeSession(session, ui.env, options), removed: [], remarks: [] as string[] };
      if (result.outcome === 'merged') remarks.unshift(...result.warnings);
      if (remove && !isFailure(result)) {
        remarks.push(...(await removeMerged(session, ui.env, style).catch((error: unknown) => [describeError(error)])));
      }
      show({ ending: { result, removed, remarks } });
      if (!isFailure(result) && remarks.length === 0) tell(landed(session, result.outcome, removed));
    } catch (error) {
      show({ ending: { error } });
      if (cancel.signal.aborted) tell(cancelled(session));
    }
  };
  const progress = `merging ${session.name} into ${session.worktree.base}`;
  const job: MergeJob = { name: session.name, progress, output: Buffer.alloc(0), cancel, ended: run() };
  return job;
}

function landed(
  { name, worktree: { base } }: BranchSession,
  outcome: 'merged' | 'up-to-date',
  removed: string[],
): Line {
  const news = outcome === 'merged' ? good(`Merged ${name} into ${base}.`) : `${base} has all of ${name} already.`;
  return [news, removed.length > 0 && ` Deleted ${removed.join(', ')}.`];
}

function cancelled({ name, worktree: { base } }: BranchSession): Line {
  return `Cancelled the merge of ${name}. ${base} stays where it was.`;
}

async function offerMending(ui: Ui, { id }: BranchSession, failure: MergeFailure): Promise<Line> {
  const session = withBranch(findSession(ui.env, id));
  const [title, cause] = [`${session.name} was not merged`, describeFailure(session, failure)];
  const choices = [
    { keys: ['m'], label: 'have the agent mend it', value: true },
    { keys: ['Enter'], label: 'leave it', value: false },
  ];
  const mend =
    'output' in failure && failure.output
      ? await showFailedOutput(ui, title, cause, failure.output)
      : await choose(ui, { title, lines: [`${cause}.`], width: 100 }, choices);
  if (!mend) return undefined;
  return good(await busy(ui, `Asking ${session.name}`, () => askToResolveConflicts(session, ui.env, failure)));
}
