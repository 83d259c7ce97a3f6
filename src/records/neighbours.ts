import type { Env } from '../base/env.ts';
import { storeDir } from '../git/checkpoints/store.ts';
import type { Neighbour } from '../git/checkpoints/survey.ts';
import { listSessions } from './list.ts';

/** The other sessions of a project, whose work a session's own could conflict with. A reviewer has none. */
export function neighboursOf(env: Env, project: string, ownId: string): Neighbour[] {
  const { sessions } = listSessions(env);
  if (sessions.some(({ id, reviewOf }) => id === ownId && reviewOf)) return [];
  return sessions
    .filter((other) => other.project === project && other.id !== ownId && !other.reviewOf)
    .map(({ id, name }) => ({ id, name, dir: storeDir(env, id) }));
}
