import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { Lasting } from '../../records/carried.ts';
import type { SessionState } from '../../records/session.ts';
import { handoverFile, takeOverRunDir } from '../../runtimes/run-dirs.ts';

/** What a supervisor starts from. It holds secrets, so it travels through the RAM folder and never through tmux. */
export interface Handover {
  plan: Plan;
  /** The caller's environment; the tmux server's may be days old. */
  env: Env;
  name: string;
  state: SessionState;
  /** Set for a relaunch at a site: what the session had when it went down. */
  lasting?: Lasting;
}

export function writeHandover(handover: Handover): void {
  const file = handoverFile(handover.plan.runDir);
  // A supervisor on standby reads it the moment that it is there.
  writeFileSync(`${file}.draft`, JSON.stringify(handover), { mode: 0o600 });
  renameSync(`${file}.draft`, file);
}

export function readHandover(runDir: string): Handover {
  return JSON.parse(readFileSync(handoverFile(runDir), 'utf8')) as Handover;
}

/** Reads it, and makes this process the run folder's owner. */
export function consumeHandover(runDir: string): Handover {
  const handover = readHandover(runDir);
  takeOverRunDir(handover.plan);
  return handover;
}
