import type { Env } from '../base/env.ts';
import { writeAtomic } from '../base/files.ts';
import { recordFile, stateFile } from './paths.ts';
import type { SessionRecord, SessionState } from './session.ts';

export const RECORD_VERSION = 1;

export function writeRecord(env: Env, record: SessionRecord): void {
  writeAtomic(recordFile(env, record.id), JSON.stringify({ version: RECORD_VERSION, ...record }));
}

export function writeState(env: Env, id: string, state: SessionState, { durable = true } = {}): void {
  writeAtomic(stateFile(env, id), JSON.stringify({ version: RECORD_VERSION, ...state }), { durable });
}
