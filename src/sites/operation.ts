import type { Duplex } from 'node:stream';
import type { ZodMiniType } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';

/** What an operation has at the site. */
export interface AtSite {
  /** The site's own environment, which leads to its settings and its sessions. */
  env: Env;
  /** The session that the call was made for. Empty for a call to the site as a whole. */
  id: string;
  progress(text: string): void;
  /** Sends any JSON to the caller's `onNote`. */
  note(value: unknown): void;
  onNote(listener: (value: unknown) => void): void;
  /** Bytes from and to the caller's `stream`. It fails, and does not end, where the link drops. */
  stream: Duplex;
  /** Aborted when the caller is gone. An operation that does not heed it runs to its end. */
  signal: AbortSignal;
  /** Resolves at that same moment. */
  hungUp: Promise<unknown>;
}

/**
 * Something that the laptop can have done at a site. Both ends import it: the server runs it, and `callSite` checks
 * its result, which is untrusted. The other end may be another release, so fields may be added and none changed.
 */
export interface Operation<Args, Result> {
  name: string;
  result: ZodMiniType<Result>;
  run(args: Args, at: AtSite): Result | Promise<Result>;
}

/** What a caller needs to know of one. */
export type Signature<Args, Result> = Omit<Operation<Args, Result>, 'run'> & Partial<Operation<Args, Result>>;

export type AnyOperation = Operation<never, unknown>;

export function operation<Args, Result>(
  name: string,
  result: ZodMiniType<Result>,
  run: (args: Args, at: AtSite) => NoInfer<Result> | Promise<NoInfer<Result>>,
): Operation<Args, Result> {
  return { name, result, run };
}

/** The session that a call is for, as the site has it. */
export function sessionAt({ env, id }: AtSite): Session {
  const session = readSession(env, id);
  if (session) return session;
  throw new SandmuxError('the site does not have that session', 'It may still be starting. See `sandmux list`.');
}
