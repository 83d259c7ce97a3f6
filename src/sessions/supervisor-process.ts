import type { Env } from '../base/env.ts';
import { NODE } from '../base/node-command.ts';
import { distFile } from '../base/paths.ts';
import { identify, type ProcessIdentity } from '../base/process-identity.ts';
import { SUPERVISOR_FLAGS } from '../boot/flags.ts';
import { underHolder } from '../records/holder.ts';
import { openWindow } from '../tmux/windows.ts';

export interface SupervisorWindow {
  pane: string;
  supervisor: ProcessIdentity;
}

export async function openSupervisorWindow(env: Env, runDir: string, isForAgent: boolean): Promise<SupervisorWindow> {
  const argv = [...NODE, ...SUPERVISOR_FLAGS, distFile('supervisor.js'), runDir, ...(isForAgent ? ['agent'] : [])];
  const { pane, pid } = await openWindow(env, 'starting', underHolder(runDir, argv));
  return { pane, supervisor: identify(pid) };
}
