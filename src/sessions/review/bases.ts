import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { object, optional, string } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { stateDir } from '../../base/paths.ts';
import { StoredFormat } from '../../base/stored.ts';
import { findProject, type Repository } from '../../git/core/project.ts';
import { branchStamp } from '../../git/landing/behind.ts';
import type { Session } from '../../records/session.ts';

// A session's state says how it stood to its base when it was last surveyed. A base moves without its sessions
// knowing, so they are then counted again, all at once, and the counts are kept in one file for each base.

export interface Count {
  /** The survey that it amends. A later one makes it void. */
  surveyedAt?: string;
  behind?: number;
  merged: boolean;
}

export interface Counts {
  stamp: string;
  /** Absent where the branch is gone. */
  tip?: string;
  sessions: Record<string, Count>;
}

/** A branch that sessions are merged into, with those of them that were surveyed before it last moved. */
export interface MovedBase {
  repository: Repository;
  branch: string;
  stamp: string;
  sessions: Session[];
  /** The counts that are stored, which may be for an earlier stamp. */
  earlier?: Counts;
}

const format = StoredFormat.partial<Counts>(() =>
  object({ stamp: string(), tip: optional(string()), sessions: object({}) }),
);

/** The sessions with `behind` and `merged` as their bases are now. It starts git only once after a base has moved. */
export async function withCurrentBases(sessions: Session[], env: Env): Promise<Session[]> {
  const counts = new Map<string, Count>();
  for (const base of movedBases(sessions, env)) {
    // A repository that git cannot read must not keep the other sessions from being listed.
    const current = isCounted(base) ? base.earlier : await countAgain(base, env).catch(() => undefined);
    addCounts(counts, base, current);
  }
  return withCounts(sessions, counts);
}

/** Like `withCurrentBases`, with the counts that are stored. */
export function withKnownBases(sessions: Session[], env: Env): Session[] {
  const counts = new Map<string, Count>();
  for (const base of movedBases(sessions, env)) addCounts(counts, base, base.earlier);
  return withCounts(sessions, counts);
}

export function countOf({ id, state }: Session, counts: Counts | undefined): Count | undefined {
  const count = counts?.sessions[id];
  return count?.surveyedAt === state.conflicts?.checkedAt ? count : undefined;
}

function movedBases(sessions: Session[], env: Env): MovedBase[] {
  const groups = new Map<string, Session[]>();
  for (const session of sessions) {
    // One that has never been surveyed may have no branch yet.
    if (!session.worktree || !session.state.conflicts) continue;
    const key = `${session.project}\0${session.worktree.base}`;
    const group = groups.get(key);
    if (group) group.push(session);
    else groups.set(key, [session]);
  }
  return [...groups.values()].flatMap((group) => {
    const { base: branch, origin, path } = group[0]?.worktree ?? { base: '', origin: '', path: '' };
    const repository = findProject(origin).repository ?? findProject(path).repository;
    if (!repository) return [];
    const stamp = branchStamp(repository.commonDir, branch);
    const base = { repository, branch, stamp, sessions: group.filter(({ state }) => state.baseTip !== stamp) };
    return base.sessions.length > 0 ? { ...base, earlier: format.read(fileOf(base, env), () => undefined) } : [];
  });
}

function isCounted({ stamp, sessions, earlier }: MovedBase): boolean {
  return earlier?.stamp === stamp && sessions.every((session) => countOf(session, earlier));
}

async function countAgain(base: MovedBase, env: Env): Promise<Counts> {
  const counts = await (await import('./recount.ts')).recount(base, env);
  format.write(fileOf(base, env), counts);
  return counts;
}

function addCounts(to: Map<string, Count>, { sessions }: MovedBase, counts: Counts | undefined): void {
  for (const session of sessions) {
    const count = countOf(session, counts);
    if (count) to.set(session.id, count);
  }
}

function withCounts(sessions: Session[], counts: Map<string, Count>): Session[] {
  return sessions.map((session) => {
    const count = counts.get(session.id);
    if (!count) return session;
    const merged = count.merged && !['working', 'waiting'].includes(session.state.status);
    return { ...session, state: { ...session.state, behind: count.behind, merged } };
  });
}

function fileOf({ repository, branch }: MovedBase, env: Env): string {
  const name = createHash('sha256').update(`${repository.commonDir}\0${branch}`).digest('hex').slice(0, 16);
  return join(stateDir(env), 'bases', `${name}.json`);
}
