import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import type { Plan } from '../pipeline/plan.ts';
import type { SessionState } from '../records/session.ts';

/** What a supervisor starts from. It holds secrets, so it travels through the RAM folder and never through tmux. */
export interface Handover {
  plan: Plan;
  /** The caller's environment; the tmux server's may be days old. */
  env: Env;
  name: string;
  state: SessionState;
}

export function leaveHandover(handover: Handover): void {
  writeFileSync(join(handover.plan.runDir, 'handover.json'), JSON.stringify(handover), { mode: 0o600 });
}

export function takeHandover(runDir: string): Handover {
  const file = join(runDir, 'handover.json');
  const handover = JSON.parse(readFileSync(file, 'utf8')) as Handover;
  rmSync(file);
  return handover;
}
