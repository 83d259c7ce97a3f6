import { describeError } from '../../../base/errors.ts';
import { PASTED_IMAGES } from '../../../home/plan.ts';
import type { Feature } from '../../core/feature.ts';
import type { Relay } from '../relay.ts';
import { bringImages } from './images.ts';
import { filterPastes } from './pastes.ts';

export const PASTE_PATIENCE_MS = 500;

/** Brings an image into the sandbox when the user pastes its path, or drops the file on the window. */
export function pastedImages(relay: Relay): Feature {
  return (session) => {
    const { plan, env } = session;
    if (!plan.mounts.some(({ target }) => target === PASTED_IMAGES)) return;
    const pastes = filterPastes((text) => {
      try {
        return bringImages(text, plan, env);
      } catch (error) {
        session.warn(describeError(error));
        return undefined;
      }
    });
    const giveUp = setTimeout(() => {
      const held = pastes.release();
      if (held.length > 0) void relay.type(held);
    }, PASTE_PATIENCE_MS).unref();
    relay.rewriteInput((data) => {
      giveUp.refresh();
      return pastes.push(data);
    });
  };
}
