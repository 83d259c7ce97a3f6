import type { Env } from '../base/env.ts';
import { recordFile, stateFile } from './paths.ts';
import { recordFormat, type SessionRecord, type SessionState, stateFormat } from './session.ts';

export function writeRecord(env: Env, record: SessionRecord): void {
  recordFormat.write(recordFile(env, record.id), record);
}

export function writeState(env: Env, id: string, state: SessionState, { durable = true } = {}): void {
  stateFormat.write(stateFile(env, id), state, { durable });
}
