import { SandmuxError } from '../../../base/errors.ts';
import { WATCHED_LIMITS } from '../../../limits/limits.ts';
import type { Feature } from '../../core/feature.ts';
import { Watch } from './watch.ts';

/** Pauses a session that reaches a limit. Without limits it measures nothing and sets no timer. */
export const watchdog: Feature = (session) => {
  const { limits } = session.plan;
  let watch: Watch | undefined;
  session.handle('continue', (_client, asked) => {
    if (watch) return watch.raise(asked);
    throw new SandmuxError(`${session.name} is not paused, and no limit of it is being watched`);
  });
  if (Object.values(limits).some((limit) => limit !== null)) session.update({ limits });
  if (WATCHED_LIMITS.every((name) => limits[name] === null)) return undefined;

  session.events.once('started', (sandbox) => (watch = new Watch(session, sandbox)));
  return () => watch?.close();
};
