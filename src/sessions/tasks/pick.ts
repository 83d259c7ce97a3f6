import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { findSession, listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { removeSession } from '../remove.ts';
import { isFailure, type MergeOptions, type MergeResult, mergeSession, withBranch } from '../review/merge.ts';

export interface Removal {
  removed: string[];
  /** Those that could not be removed. */
  left: string[];
  /** Why not, and what else stays, such as a branch with commits. */
  remarks: string[];
}

/** The other members of its group. */
export function rivalsOf({ id, name, group }: Session, env: Env): Session[] {
  if (group) return listSessions(env).sessions.filter((other) => other.group === group && other.id !== id);
  throw new SandmuxError(`${name} is in no group`, `Land it with \`sandmux merge ${name}\`.`);
}

/** Merges one member and, only once that has landed, removes the others. */
export async function pickSession(
  session: Session,
  env: Env,
  options: MergeOptions,
): Promise<Removal & { result: MergeResult }> {
  rivalsOf(session, env);
  const result = await mergeSession(withBranch(session), env, options);
  if (isFailure(result)) return { result, removed: [], left: [], remarks: [] };
  if (result.outcome === 'up-to-date' && !findSession(env, session.id).state.merged) {
    throw new SandmuxError(
      `${session.name} has changed nothing, so the others stay`,
      'Pick another, or drop their work with `sandmux rm --force`.',
    );
  }
  return { result, ...(await removeOthers(session, env)) };
}

/** Their uncommitted work is dropped. A branch with commits stays. */
export async function removeOthers(session: Session, env: Env): Promise<Removal> {
  const removeOne = async (rival: Session): Promise<Removal> => {
    try {
      return { removed: [rival.name], left: [], remarks: await removeSession(rival, env, { force: true }) };
    } catch (error) {
      return {
        removed: [],
        left: [rival.name],
        remarks: [`${rival.name} could not be removed: ${describeError(error)}`],
      };
    }
  };
  const each = await Promise.all(rivalsOf(session, env).map(removeOne));
  const all = (key: keyof Removal): string[] => each.flatMap((removal) => removal[key]);
  return { removed: all('removed'), left: all('left'), remarks: all('remarks') };
}
