import { removeSession } from '../../sessions/remove.ts';
import { tailOf } from '../../sessions/review/in-sandbox.ts';
import { askToMend, describeFailure } from '../../sessions/review/mend.ts';
import { isFailure, mergeSession, withBranch, type MergeFailure } from '../../sessions/review/merge.ts';
import { attention, busy, choose, good, message, muted } from '../ui/index.ts';
import type { Review } from './model.ts';

const SHOWN_OUTPUT_LINES = 12;

export async function merge(review: Review): Promise<void> {
  const { ui, env } = review;
  const session = withBranch(review.currentSession());
  const { name, worktree, state } = session;
  const lines = [
    `This commits what is open, and moves ${worktree.base} once the result has passed the profile's check, if it has one.`,
    ...(state.status === 'working' ? ['', attention(`${name} is still working.`)] : []),
  ];
  const style = await choose(ui, { title: `Merge ${name} into ${worktree.base}?`, lines }, [
    { keys: ['y'], label: 'merge', value: { squash: false, remove: false } },
    { keys: ['s'], label: 'squash', value: { squash: true, remove: false } },
    { keys: ['Y'], label: 'merge and delete', value: { squash: false, remove: true } },
    { keys: ['S'], label: 'squash and delete', value: { squash: true, remove: true } },
  ]);
  if (!style) return undefined;
  const options = { squash: style.squash, onProgress: (text: string) => ui.flash(muted(text)) };
  const result = await busy(ui, `Merging ${name}`, () =>
    mergeSession(session, env, options).finally(() => ui.flash(undefined)),
  );
  if (isFailure(result)) return offerMending(review, result);
  if (result.outcome === 'merged' && result.warnings.length > 0)
    await message(ui, { title: 'Merged', lines: result.warnings });
  if (style.remove) await busy(ui, `Deleting ${name}`, () => removeSession(review.currentSession(), env));
  review.close();
  return ui.flash(
    result.outcome === 'merged'
      ? good(`Merged ${name} into ${worktree.base}.`)
      : `${worktree.base} has all of ${name} already.`,
  );
}

async function offerMending(review: Review, failure: MergeFailure): Promise<void> {
  const { ui, env } = review;
  const session = withBranch(review.currentSession());
  const output = 'output' in failure && failure.output ? ['', muted(tailOf(failure.output, SHOWN_OUTPUT_LINES))] : [];
  const content = {
    title: `${session.name} was not merged`,
    lines: [`${describeFailure(session, failure)}.`, ...output],
    width: 100,
  };
  const choices = [
    { keys: ['m'], label: 'have the agent mend it', value: true },
    { keys: ['Enter'], label: 'leave it', value: false },
  ];
  if (await choose(ui, content, choices)) {
    ui.flash(good(await busy(ui, `Asking ${session.name}`, () => askToMend(session, env, failure))));
  }
  await review.reload();
}
