// A site may lose its RAM to a reboot, an eviction or a hibernation. What a relaunch must not forget is on its disk.
import { join } from 'node:path';
import { array, boolean, number, object, optional, record, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { StoredFormat } from '../base/stored.ts';
import type { WatchedLimit } from '../limits/limits.ts';
import type { Spent } from '../usage/spent.ts';
import { filesDir } from './paths.ts';

/** The part of what features carry that holds no secret. */
export interface Lasting {
  /** The user's changes to the network policy, in order. */
  hosts?: { isAllowed: boolean; pattern: string; port?: number }[];
  /** The limits that the user has raised. */
  raised?: Partial<Record<WatchedLimit, number>>;
  /** What counts toward the limits so far. `diskMb` is as of the last hibernation, and without the RAM disks. */
  seconds?: number;
  diskMb?: number;
  spent?: Spent;
}

const format = new StoredFormat<Lasting>(
  () =>
    object({
      hosts: optional(array(object({ isAllowed: boolean(), pattern: string(), port: optional(number()) }))),
      raised: optional(record(string(), number())),
      ...{ seconds: optional(number()), diskMb: optional(number()) },
      spent: optional(
        object({
          ...{ inputTokens: number(), outputTokens: number(), costUsd: number() },
          ...{ cacheReadTokens: number(), cacheWriteTokens: number() },
        }),
      ),
    }),
  { durable: true },
);

export function writeLasting(env: Env, id: string, lasting: Lasting): void {
  format.write(fileOf(env, id), lasting);
}

/** To go on without a damaged file would weaken the limits and lift the user's denials. */
export function readLasting(env: Env, id: string): Lasting {
  const refuse = (file: string): never => {
    throw new SandmuxError(
      `${file}, which has its use of its limits and the hosts that you denied, cannot be read`,
      'Run `sandmux restart` on it, which starts those afresh.',
    );
  };
  return format.read(fileOf(env, id), refuse) ?? {};
}

function fileOf(env: Env, id: string): string {
  return join(filesDir(env, id), 'carried.json');
}
