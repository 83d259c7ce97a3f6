import type { SessionState } from '../../records/session.ts';
import { writeState } from '../../records/write.ts';
import type { SupervisedSession } from './session.ts';

const RETRY_MS = 2000;

/** Saves the state after each burst of changes. A full disk must not end the session, so a failure is tried again. */
export function keepStateSaved(session: SupervisedSession): void {
  let scheduled = false;
  let durable = false;
  const save = (): void => {
    scheduled = !saveState(session, session.state, durable);
    if (scheduled) setTimeout(save, RETRY_MS).unref();
    else durable = false;
  };
  session.onChange = (change) => {
    // A reboot outdates all the rest, and a flush can stall typing. A site starts again with nobody watching, so it must
    // know of a turn that was cut.
    durable ||= 'conversation' in change || ('inTurn' in change && session.env.SANDMUX_SITE_DIR !== undefined);
    if (!scheduled) setImmediate(save);
    scheduled = true;
  };
}

export function saveState({ env, plan }: SupervisedSession, state: SessionState, durable = true): boolean {
  try {
    writeState(env, plan.id, state, { durable });
    return true;
  } catch {
    return false;
  }
}
