import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { PASTED_IMAGES } from '../../home/plan.ts';
import { bringImages, copyName } from '../../supervisor/terminal/paste/images.ts';
import { PASTE_PATIENCE_MS } from '../../supervisor/terminal/paste/feature.ts';
import { filterPastes } from '../../supervisor/terminal/paste/pastes.ts';
import type { RemoteTerminal } from './terminal.ts';

/** It has to fit into one frame, in base64. */
const MAX_MEGABYTES = 32;

/** Sends an image to the site when the user pastes its path. It goes ahead of the paste, which then names the copy. */
export function sendPastedImages(terminal: RemoteTerminal, env: Env, onProblem: (text: string) => void): void {
  let number = 0;
  const send = (path: string, content: Buffer): string => {
    if (content.length > MAX_MEGABYTES * 2 ** 20)
      throw new SandmuxError(`${path} was not sent: it is larger than ${MAX_MEGABYTES} MB`);
    // The site keeps the highest numbers, whichever window they are from.
    const copy = copyName((number = Math.max(number + 1, Date.now())), path);
    terminal.tell({ image: { copy, base64: content.toString('base64') } });
    return join(PASTED_IMAGES, copy);
  };
  const pastes = filterPastes((text) => {
    try {
      return bringImages(text, { mounts: [], runDir: '' }, env, send);
    } catch (error) {
      return void onProblem((error as Error).message);
    }
  });
  const giveUp = setTimeout(() => terminal.type(pastes.release()), PASTE_PATIENCE_MS).unref();
  terminal.rewriteKeys = (keys) => {
    giveUp.refresh();
    return pastes.push(keys);
  };
}
