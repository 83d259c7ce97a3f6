import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { array, number, object, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { stateDir } from '../base/paths.ts';
import { type OnFault, refuseNewer, StoredFormat } from '../base/stored.ts';
import { type Spent, sumOf } from './spent.ts';

/** One model's use within ten minutes. */
export interface UsageRow extends Spent {
  model: string;
  /** When the last of it was counted. */
  at: string;
}

/** All that one session has used, over all its starts. It stays when the session is removed. */
export interface UsageLog {
  id: string;
  /** Absent for `run`. */
  name?: string;
  project: string;
  rows: UsageRow[];
}

const ROW_MS = 10 * 60_000;

const format = StoredFormat.partial<UsageLog>(() =>
  object({
    ...{ id: string(), project: string() },
    rows: array(
      object({
        ...{ model: string(), at: string(), costUsd: number(), inputTokens: number(), outputTokens: number() },
        ...{ cacheReadTokens: number(), cacheWriteTokens: number() },
      }),
    ),
  }),
);

/** Only the session's supervisor calls this, while it has one. It holds no rows between calls, since a session may last for months. */
export function addToLog(env: Env, owner: Omit<UsageLog, 'rows'>, added: UsageRow[]): void {
  const file = join(logsDir(env), `${owner.id}.json`);
  const log = format.read(file, (_, fault) => {
    refuseNewer(file, fault);
    renameSync(file, `${file}.damaged`);
  });
  const rows = log?.rows ?? [];
  for (const row of added) addRow(rows, row);
  format.write(file, { ...log, ...owner, rows });
}

export function addRow(rows: UsageRow[], row: UsageRow): void {
  const periodOf = ({ at }: UsageRow): number => Math.floor(Date.parse(at) / ROW_MS);
  const earlier = rows.findLast(({ model }) => model === row.model);
  if (earlier && periodOf(earlier) === periodOf(row)) Object.assign(earlier, sumOf([earlier, row]), { at: row.at });
  else rows.push({ ...row });
}

export function readLog(env: Env, id: string): UsageLog | undefined {
  return format.read(join(logsDir(env), `${id}.json`), () => undefined);
}

/** For the copy of a log that is kept at a site. */
export function writeLog(env: Env, log: UsageLog): void {
  format.write(join(logsDir(env), `${log.id}.json`), log);
}

export function readLogs(env: Env, onFault: OnFault): UsageLog[] {
  const names = existsSync(logsDir(env)) ? readdirSync(logsDir(env)) : [];
  return names.flatMap((name) => (name.endsWith('.json') && format.read(join(logsDir(env), name), onFault)) || []);
}

function logsDir(env: Env): string {
  return join(stateDir(env), 'usage');
}
