import { SandmuxError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { isAlive } from '../base/process-identity.ts';
import { isCalledOff } from '../records/call-off.ts';
import { livenessChecker } from '../records/control.ts';
import { readSession } from '../records/read.ts';
import type { Session } from '../records/session.ts';
import { type Handover, writeHandover } from '../supervisor/core/handover.ts';
import { openSupervisorWindow, type SupervisorWindow } from './supervisor-process.ts';

/** Looking more often would take processor time from the start that is awaited. */
const LOOK_EVERY_MS = 10;

export class StoppedError extends SandmuxError {
  constructor(name: string) {
    super(`${name} was stopped before it had started`, `Start it with \`sandmux restart ${name}\`.`);
  }
}

/**
 * Opens the session's window, unless one is `ready` for this run folder, and waits until its supervisor has started the
 * command or has failed to.
 */
export async function startSupervisor(
  handover: Handover,
  onProgress?: (text: string) => void,
  ready?: SupervisorWindow,
): Promise<Session> {
  const { plan, env, name } = handover;
  if (isCalledOff(env, plan.id)) throw new StoppedError(name);
  const waiting = ready && isAlive(ready.supervisor) ? ready : undefined;
  // The launcher has shown its own last step.
  let shown = readSession(env, plan.id)?.state.progress;
  writeHandover(handover);
  const { supervisor } = waiting ?? (await openSupervisorWindow(env, plan.runDir, plan.agent !== null));
  const checkPulse = livenessChecker();
  const outcome = await poll(
    () => {
      const alive = isAlive(supervisor);
      const session = readSession(env, plan.id);
      if (session?.state.progress && session.state.progress !== shown) onProgress?.((shown = session.state.progress));
      if (session) checkPulse(session);
      // An edit that the caller makes next must not be part of the first checkpoint.
      return (!alive || (session?.state.launched && !session.state.checkpointing)) && { session };
    },
    Infinity,
    LOOK_EVERY_MS,
  );
  if (outcome?.session?.state.launched) return outcome.session;
  if (outcome?.session?.state.status === 'stopped' && !outcome.session.state.interrupted) throw new StoppedError(name);
  const { error = `${name} ended before it could start`, cure = 'Run `sandmux doctor`.' } =
    outcome?.session?.state ?? {};
  throw new SandmuxError(error, cure);
}
