import { SandmuxError } from '../base/errors.ts';
import { distFile } from '../base/paths.ts';
import { poll } from '../base/poll.ts';
import { identify, isAlive } from '../base/process-identity.ts';
import { SUPERVISOR_FLAGS } from '../boot/flags.ts';
import { isCalledOff } from '../records/call-off.ts';
import { livenessChecker } from '../records/control.ts';
import { underHolder } from '../records/holder.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { type Handover, writeHandover } from '../supervisor/core/handover.ts';
import { openWindow } from '../tmux/windows.ts';

/**
 * The tmux server's own Node settings may be stale or slow, and are not meant for sandmux. One arena keeps
 * glibc from holding on to memory for each thread.
 */
const CLEAN_START = ['-u', 'NODE_OPTIONS', '-u', 'NODE_EXTRA_CA_CERTS', 'MALLOC_ARENA_MAX=1'];
export const NODE = ['/usr/bin/env', ...CLEAN_START, process.execPath];

export class StoppedError extends SandmuxError {
  constructor(name: string) {
    super(`${name} was stopped before it had started`, `Start it with \`sandmux restart ${name}\`.`);
  }
}

/** Opens the session's window, and waits until its supervisor has started the command or has failed to. */
export async function startSupervisor(handover: Handover, onProgress?: (text: string) => void): Promise<Session> {
  const { plan, env, name } = handover;
  if (isCalledOff(env, plan.id)) throw new StoppedError(name);
  writeHandover(handover);
  const argv = [...NODE, ...SUPERVISOR_FLAGS, distFile('supervisor.js'), plan.runDir];
  const { pid } = await openWindow(env, 'starting', underHolder(plan.runDir, argv));
  const supervisor = identify(pid);
  let shown: string | undefined;
  const checkPulse = livenessChecker();
  const outcome = await poll(() => {
    const alive = isAlive(supervisor);
    const session = readSession(env, plan.id);
    if (session?.state.progress && session.state.progress !== shown) onProgress?.((shown = session.state.progress));
    if (session) checkPulse(session);
    return (!alive || session?.state.launched) && { session };
  });
  if (outcome?.session?.state.launched) return outcome.session;
  if (outcome?.session?.state.status === 'stopped' && !outcome.session.state.interrupted) throw new StoppedError(name);
  const { error = `${name} ended before it could start`, cure = 'Run `sandmux doctor`.' } =
    outcome?.session?.state ?? {};
  throw new SandmuxError(error, cure);
}
