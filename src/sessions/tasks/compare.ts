import type { Env } from '../../base/env.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { findAnswer } from '../answer.ts';
import { isFarOff, refresh } from '../review/open.ts';
import { membersOf } from './group.ts';

/** One member's try at its group's task. */
export interface Attempt {
  session: Session;
  added: number;
  removed: number;
  /** The time that it has spent in turns. */
  seconds: number;
  answer: string | null;
}

/** Measures the files as they are now, which the user may have edited since the last turn. */
export function compareGroup(env: Env, group: string): Promise<Attempt[]> {
  return Promise.all(membersOf(env, group).map((member) => measure(member, env)));
}

async function measure(member: Session, env: Env): Promise<Attempt> {
  // One whose worktree cannot be read keeps its last figures, and does not hide the others.
  if (!isFarOff(member)) await refresh(member, env).catch(() => undefined);
  const session = readSession(env, member.id) ?? member;
  const { changes, workedSeconds = 0, status, since } = session.state;
  const inThisTurn = status === 'working' ? (Date.now() - Date.parse(since)) / 1000 : 0;
  return {
    session,
    added: changes?.added ?? 0,
    removed: changes?.removed ?? 0,
    seconds: Math.ceil(workedSeconds + inThisTurn),
    answer: (await findAnswer(session, env)) ?? null,
  };
}
