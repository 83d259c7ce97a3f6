import type { Readable } from 'node:stream';
import { number, object, string } from 'zod/mini';
import type { Tunnel } from '../guest/tunnel/tunnel.ts';

import packageJson from '../../package.json' with { type: 'json' };

/** Goes up only where the two ends could not talk at all. New operations and fields need no new number. */
export const PROTOCOL = 1;
export const VERSION = packageJson.version;

/** Starts the server's first line. Whatever the remote user's shell prints before it is passed over. */
export const GREETING_MARK = 'sandmux-site-server ';
export const greetingSchema = object({ protocol: number(), version: string(), now: number() });

export function greeting(): string {
  return `\n${GREETING_MARK}${JSON.stringify({ protocol: PROTOCOL, version: VERSION, now: Date.now() })}\n`;
}

/** Shows that the sender lives, and what its clock says. */
export interface Beat {
  now: number;
}

const BEAT_MS = 2000;

/** Sends beats, and closes a tunnel on which nothing comes. Beats are counted, so that a stall here is not blamed on it. */
export function keepPulse(tunnel: Tunnel<Beat, Beat>, input: Readable, patience: number): void {
  let missed = 0;
  input.on('data', () => (missed = 0));
  const timer = setInterval(() => (++missed > patience ? tunnel.close() : tunnel.send({ now: Date.now() })), BEAT_MS);
  tunnel.once('close', () => clearInterval(timer));
}
