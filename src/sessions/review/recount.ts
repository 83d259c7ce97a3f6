import type { Env } from '../../base/env.ts';
import { isAncestor } from '../../git/checkpoints/history.ts';
import { openStore, storeDir } from '../../git/checkpoints/store.ts';
import { survey, surveyedWork } from '../../git/checkpoints/survey.ts';
import { openRepository } from '../../git/core/open-repository.ts';
import { type Git, readableName } from '../../git/core/run.ts';
import { BaseHistory, branchTips } from '../../git/landing/behind.ts';
import type { Session } from '../../records/session.ts';
import { type Count, countOf, type Counts, type MovedBase } from './bases.ts';
import { repositoryOf } from './open.ts';

/** What a base has done since one of its earlier commits. */
interface Move {
  /** Whether it still has that commit. */
  isForward: boolean;
  files: Set<string>;
}

/**
 * Counts how far the sessions are behind a base that has moved, with a few calls of git for all of them. Only those
 * whose work the move may have landed, or taken back, are looked at one by one.
 */
export async function recount({ repository, branch, stamp, sessions, earlier }: MovedBase, env: Env): Promise<Counts> {
  const { git } = await openRepository(repository, env);
  const tips = await branchTips(git);
  const tip = tips.get(branch);
  const tipOf = ({ worktree }: Session): string[] => [tips.get(worktree?.branch ?? '') ?? []].flat();
  const history = tip && (await BaseHistory.read(git, tip, sessions.flatMap(tipOf)));
  const moves = new Map<string, Move>();
  const counts: Record<string, Count> = {};
  for (const session of sessions) {
    const { state } = session;
    const known = countOf(session, earlier);
    const count: Count = { surveyedAt: state.conflicts?.checkedAt, merged: known?.merged ?? state.merged ?? false };
    counts[session.id] = count;
    // The site judges its work, and is told of the base with the next command.
    if (session.site && history) count.behind = history.lackedBy(tipOf(session));
    const work = surveyedWork(storeDir(env, session.id));
    if (!tip || !history || !work) continue;
    count.behind = history.lackedBy([...tipOf(session), ...(work.merging ? [work.merging] : [])]);
    const from = (known ? earlier?.tip : state.baseTip) ?? work.fork;
    const move = moves.get(from) ?? (await readMove(git, from, tip));
    moves.set(from, move);
    const mayHaveLanded = work.files.length > 0 && work.files.every((file) => move.files.has(file));
    if (count.merged ? !move.isForward : mayHaveLanded) count.merged = await isMerged(session, env).catch(() => false);
  }
  return { stamp, tip, sessions: counts };
}

async function readMove(git: Git, from: string, to: string): Promise<Move> {
  const [isForward, names] = await Promise.all([
    isAncestor(git, from, to),
    // The earlier commit may have been pruned.
    git.fields(['diff-tree', '-r', '-z', '--name-only', from, to]).catch(() => []),
  ]);
  return { isForward, files: new Set(names.map(readableName)) };
}

async function isMerged(session: Session, env: Env): Promise<boolean> {
  const repository = repositoryOf(session);
  return repository !== undefined && (await survey(await openStore(session, repository, env), () => [])).merged;
}
