import { setTimeout as delay } from 'node:timers/promises';
import { describeError } from '../../../base/errors.ts';
import type { Feature, Supervised } from '../../core/feature.ts';
import type { Relay } from '../../terminal/relay.ts';

/** How long an end waits for a first checkpoint. No turn can have begun without it, so no work depends on it. */
const LAST_STEP_MS = 1500;
/** Enter, also as the keyboard protocols send it. */
const ENTER = /[\r\n]|\x1b\[(?:13[;u]|27;\d+;13~)/;

/**
 * Sets the checkpoints up while the agent starts, where it can do no work before a prompt. They only have to come before
 * its next turn, so the session counts as starting, and takes no prompt, until they are ready.
 */
export function besideStart(checkpoints: Feature, relay: Relay): Feature {
  return (session) => {
    if (!session.wasAsleep && !waitsForPrompt(session)) return checkpoints(session);
    session.handle('refreshChanges', () => undefined);
    session.isPreparing = true;
    session.update({ checkpointing: true });
    // A wake holds all keys by itself.
    const release = session.wasAsleep ? undefined : holdFromEnter(relay);
    const ready = Promise.resolve(checkpoints(session))
      .catch((error: unknown) => session.warn(describeError(error)))
      .finally(() => {
        session.isPreparing = false;
        session.update({ checkpointing: undefined, ...(session.state.launched && { progress: undefined }) });
        release?.();
        session.events.emit('prepared');
      });
    return async () => (await Promise.race([ready, delay(LAST_STEP_MS, undefined, { ref: false })]))?.();
  };
}

/** The user's own arguments may hold a prompt. */
function waitsForPrompt({ plan }: Supervised): boolean {
  return plan.agent !== null && !plan.hasOwnCommand && !plan.pendingSetup && plan.ownArgsAt === plan.argv.length;
}

/** Lets the user type, but keeps Enter and all after it until the result is called. */
function holdFromEnter(relay: Relay): () => void {
  const held: Buffer[] = [];
  const release = relay.captureKeys((data) => {
    if (held.length > 0 || ENTER.test(data.toString('latin1'))) held.push(data);
    else relay.press(data);
  });
  return () => {
    release();
    for (const data of held) relay.press(data);
  };
}
