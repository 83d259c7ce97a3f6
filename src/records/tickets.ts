import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { array, number, object, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { ensureRuntimeDir, runtimeDir } from '../base/paths.ts';
import { StoredFormat } from '../base/stored.ts';
import type { ConversationPlan } from '../pipeline/conversation.ts';
import type { LaunchRequest } from '../pipeline/request.ts';

/**
 * What it takes to start a session under `max_working`. It lasts until the first prompt is submitted, so a start that is
 * killed before then is made again. It holds secrets, and so stays in RAM.
 */
export interface Ticket {
  /** The environment of the command that queued it. */
  env: Env;
  request: LaunchRequest;
  /** Set where it goes on with one. */
  conversation?: ConversationPlan;
  /** Where the request's directory and mounts led when it was queued. */
  places: string[];
  /** How often the queue has begun to start it. */
  starts: number;
}

const format = StoredFormat.partial<Ticket>(() =>
  object({
    ...{ env: object({}), places: array(string()), starts: number() },
    request: object({ command: array(string()), dir: string() }),
  }),
);

export function queueDir(env: Env): string {
  return join(runtimeDir(env), 'queue');
}

/** The ids of the sessions that have one. */
export function ticketIds(env: Env): string[] {
  const dir = queueDir(env);
  if (!existsSync(dir)) return [];
  ensureRuntimeDir(env);
  return readdirSync(dir).flatMap((name) => /^(\w+)\.ticket\.json$/.exec(name)?.[1] ?? []);
}

export function hasTicket(env: Env, id: string): boolean {
  return existsSync(fileOf(env, id));
}

export function readTicket(env: Env, id: string): Ticket | undefined {
  return format.read(fileOf(env, id), () => undefined);
}

export function writeTicket(id: string, ticket: Ticket): void {
  ensureRuntimeDir(ticket.env);
  format.write(fileOf(ticket.env, id), ticket);
}

export function dropTicket(env: Env, id: string): void {
  rmSync(fileOf(env, id), { force: true });
}

function fileOf(env: Env, id: string): string {
  return join(queueDir(env), `${id}.ticket.json`);
}
