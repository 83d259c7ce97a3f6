import type { Env } from '../base/env.ts';
import { distFile } from '../base/paths.ts';
import { identify, type ProcessIdentity } from '../base/process-identity.ts';
import { SUPERVISOR_FLAGS } from '../boot/flags.ts';
import { underHolder } from '../records/holder.ts';
import { openWindow } from '../tmux/windows.ts';

/**
 * The tmux server's own Node settings may be stale or slow, and are not meant for sandmux. One arena keeps
 * glibc from holding on to memory for each thread.
 */
const CLEAN_START = ['-u', 'NODE_OPTIONS', '-u', 'NODE_EXTRA_CA_CERTS', 'MALLOC_ARENA_MAX=1'];
export const NODE = ['/usr/bin/env', ...CLEAN_START, process.execPath];

export interface SupervisorWindow {
  pane: string;
  supervisor: ProcessIdentity;
}

export async function openSupervisorWindow(env: Env, runDir: string, isForAgent: boolean): Promise<SupervisorWindow> {
  const argv = [...NODE, ...SUPERVISOR_FLAGS, distFile('supervisor.js'), runDir, ...(isForAgent ? ['agent'] : [])];
  const { pane, pid } = await openWindow(env, 'starting', underHolder(runDir, argv));
  return { pane, supervisor: identify(pid) };
}
