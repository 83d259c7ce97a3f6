import { basename } from 'node:path';
import { AGENT_NAMES } from '../agents/agent.ts';
import type { Env } from '../base/env.ts';
import { newSessionId, runDirOf } from '../base/paths.ts';
import { isAlive } from '../base/process-identity.ts';
import { ticketIds } from '../records/tickets.ts';
import { claimRunDir, ownerOf, releaseRunDir } from '../runtimes/run-dirs.ts';
import { answer, askTmux } from '../tmux/tmux.ts';
import { openSupervisorWindow, type SupervisorWindow } from './supervisor-process.ts';

/**
 * A supervisor that loads its code while its launch is still being planned, or typed in. It has a window and an empty run
 * folder, but no record and no environment, and it serves only a launch that is planned with its `id`.
 */
export interface Standby extends SupervisorWindow {
  id: string;
  runDir: string;
}

/**
 * `command` is the likely one, and decides only what is loaded ahead. It gives nothing where tmux or the run folder
 * fails, which the launch then meets and reports itself.
 */
export async function openStandby(env: Env, command?: string[]): Promise<Standby | undefined> {
  try {
    // Behind others, a launch is likely to be queued.
    if (ticketIds(env).length > 0) return undefined;
    // A server that was started for a launch that then fails could outlast it, by the user's own tmux settings.
    if (!env.TMUX && !(await askTmux({ env }, ['display-message', '-p', answer('#{pid}')]))) return undefined;
  } catch {
    return undefined;
  }
  return openStandbyFor(newSessionId(), env, command);
}

/** For a session whose id is known already, as at a site. */
export async function openStandbyFor(
  id: string,
  env: Env,
  [program = '-']: string[] = [],
): Promise<Standby | undefined> {
  const isAgent = program.startsWith('-') || AGENT_NAMES.some((name) => name === basename(program));
  const runDir = runDirOf(env, id);
  try {
    claimRunDir(env, { runDir, runtime: 'host' });
    return { id, runDir, ...(await openSupervisorWindow(env, runDir, isAgent)) };
  } catch {
    if (ownerOf(runDir)) releaseRunDir(runDir);
    return undefined;
  }
}

/** For one that has not been handed a launch. */
export async function dismissStandby(standby: Standby | undefined, env: Env): Promise<void> {
  if (!standby) return;
  await closeStandbyWindow(standby, env);
  releaseRunDir(standby.runDir);
}

export async function closeStandbyWindow(standby: Standby | undefined, env: Env): Promise<void> {
  // Once it has ended, a new tmux server may have given its pane's id to another.
  if (standby && isAlive(standby.supervisor)) await askTmux({ env }, ['kill-pane', '-t', standby.pane]);
}
