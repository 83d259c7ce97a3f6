import { void as nothing } from 'zod/mini';
import { readSession } from '../../records/read.ts';
import { operation } from '../../sites/operation.ts';
import { dismissStandby, openStandbyFor, type Standby } from '../standby.ts';

const waiting = new Map<string, Promise<Standby | undefined>>();

/** Has a new session's supervisor load its code while the project arrives. It goes when the caller hangs up, unless it was taken. */
export const standByAtSite = operation('stand-by', nothing(), async (command: string[], { env, id, hungUp }) => {
  if (waiting.has(id) || readSession(env, id)) return;
  waiting.set(id, openStandbyFor(id, env, command));
  await hungUp;
  await dismissStandby(await takeStandby(id), env);
});

export function takeStandby(id: string): Promise<Standby | undefined> | undefined {
  const standby = waiting.get(id);
  waiting.delete(id);
  return standby;
}
