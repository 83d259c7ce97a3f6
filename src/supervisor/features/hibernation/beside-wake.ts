import { describeError } from '../../../base/errors.ts';
import type { Feature } from '../../core/feature.ts';

/**
 * At a wake, sets the checkpoints up while the agent starts. They only have to come before its next turn, so the session
 * counts as starting until they are ready.
 */
export function besideWake(checkpoints: Feature): Feature {
  return (session) => {
    if (!session.wasAsleep) return checkpoints(session);
    session.handle('refreshChanges', () => undefined);
    session.isPreparing = true;
    const ready = Promise.resolve(checkpoints(session))
      .catch((error: unknown) => session.warn(describeError(error)))
      .finally(() => {
        session.isPreparing = false;
        session.events.emit('prepared');
      });
    return async () => (await ready)?.();
  };
}
