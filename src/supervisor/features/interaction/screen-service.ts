import { join } from 'node:path';
import { describeError } from '../../../base/errors.ts';
import { writeAtomic } from '../../../base/files.ts';
import { maskSecrets } from '../../../home/mask.ts';
import { writeLastScreen } from '../../../records/last-screen.ts';
import type { Client, Supervised } from '../../core/feature.ts';
import type { Monitor } from './monitor.ts';
import { SCROLLBACK_LINES } from './screen.ts';
import { throttle } from './throttle.ts';

const PREVIEW_MS = 200;
const SAVE_MS = 5000;

/** Answers requests for the screen, and keeps it on disk. Returns the last save, for the session's end. */
export function serveScreen(session: Supervised, monitor: Monitor, filesDir: string): () => void {
  const { screen } = monitor;
  const { log: beforeWake = '' } = session.carried;
  const text = (): string => beforeWake + screen.text();
  session.handle('logs', () => monitor.catchUp().then(text));
  session.handle('screen', () => monitor.catchUp().then(() => screen.styledRows()));
  pushToWatchers(session, monitor);

  const save = (): void => {
    // A restart that fails before anything is printed leaves the earlier log.
    if (!session.sandbox) return;
    try {
      const log = maskSecrets(text().split('\n'), session.plan).join('\n');
      writeAtomic(join(filesDir, 'log.txt'), log, { durable: false });
      writeLastScreen(filesDir, maskSecrets(screen.lastRows(), session.plan));
    } catch (error) {
      session.warn(`The log could not be saved: ${describeError(error)}`);
    }
  };
  const saveSoon = throttle(save, SAVE_MS);
  session.events.on('status', (status) => status !== 'working' && saveSoon());
  // A command that never pauses has no change of status to save at.
  const saveAtWork = throttle(saveSoon, 6 * SAVE_MS);
  monitor.on('view', () => monitor.activity === 'working' && saveAtWork());
  return () => {
    save();
    if (session.isAsleep)
      session.carried.log = (beforeWake + screen.mainText()).split('\n').slice(-SCROLLBACK_LINES).join('\n');
  };
}

function pushToWatchers(session: Supervised, monitor: Monitor): void {
  const lastSent = new Map<Client, string>();
  const known = new WeakSet<Client>();
  const push = (): void => {
    if (lastSent.size === 0) return;
    const rows = monitor.screen.styledRows();
    const picture = rows.join('\n');
    for (const [client, earlier] of lastSent) {
      if (earlier !== picture) client.send({ event: 'screen', rows });
      lastSent.set(client, picture);
    }
  };
  const pushSoon = throttle(push, PREVIEW_MS);
  monitor.on('view', () => lastSent.size > 0 && pushSoon());
  session.handle('watchScreen', (client, on) => {
    if (!known.has(client)) client.onClose(() => lastSent.delete(client));
    known.add(client);
    if (on) lastSent.set(client, '');
    else lastSent.delete(client);
    push();
  });
}
