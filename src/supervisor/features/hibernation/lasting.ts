import { describeError } from '../../../base/errors.ts';
import { writeLasting } from '../../../records/carried.ts';
import type { Feature } from '../../core/feature.ts';

/** The most of `timeout` that a power cut can give back. */
const CLOCK_SAVE_MS = 5000;

/** At a site, keeps on the disk what a relaunch takes up. It must be cleared up after the features that count. */
export const keepLasting: Feature = (session) => {
  const { env, plan, events } = session;
  let saved: string | undefined;
  const save = (): void => {
    const { hosts, raised, seconds, diskMb, spent } = session.carried;
    const lasting = { hosts, raised, seconds, diskMb, spent };
    const text = JSON.stringify(lasting);
    try {
      if (text !== saved) writeLasting(env, plan.id, lasting);
      saved = text;
    } catch (error) {
      session.warn(`its use of its limits and your answers on hosts may not outlast a reboot: ${describeError(error)}`);
    }
  };
  save();
  events.on('decided', save);
  events.on('pausing', save);
  // A request's tokens and its cost come a moment apart.
  events.on('spent', () => setImmediate(save));
  const timer = plan.limits.timeoutSeconds === null ? undefined : setInterval(save, CLOCK_SAVE_MS).unref();
  return () => {
    clearInterval(timer);
    save();
  };
};
