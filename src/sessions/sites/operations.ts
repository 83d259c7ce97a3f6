import { void as nothing } from 'zod/mini';
import { SandmuxError } from '../../base/errors.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { type AnyOperation, type AtSite, operation } from '../../sites/operation.ts';
import { stopSession } from '../stop.ts';

/** The session that a call is for, as the site has it. */
export function sessionAt({ env, id }: AtSite): Session {
  const session = readSession(env, id);
  if (session) return session;
  throw new SandmuxError('the site does not have that session', 'It may still be starting. See `sandmux list`.');
}

export const stopAtSite = operation('stop', nothing(), async (_: null, { env, id }) => {
  const session = readSession(env, id);
  if (session) await stopSession(session, env);
});

export const sessionOperations: AnyOperation[] = [stopAtSite];
