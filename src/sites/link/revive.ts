import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { callSite } from '../client.ts';
import { linkSocket } from '../paths.ts';
import { dial } from './dial.ts';
import { REACH } from './requests.ts';

/** Time for an ordinary site to answer, so that the first `list` after a reboot is right. */
const FIRST_CONTACT_MS = 3000;

/** Starts a site's link unless it runs. What goes wrong shows as its sessions being unreachable. */
export async function reviveLink(env: Env, site: string): Promise<void> {
  const running = await dial(linkSocket(env, site)).catch(() => undefined);
  if (running) return void running.destroy();
  const done = new AbortController();
  const { signal } = done;
  const waits = [callSite(env, { site }, REACH, null, { signal }), delay(FIRST_CONTACT_MS, undefined, { signal })];
  await Promise.race(waits.map((wait) => wait.catch(() => undefined)));
  done.abort();
}
