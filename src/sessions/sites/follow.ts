import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { callSite } from '../../sites/client.ts';
import { DASHBOARD } from '../../sites/link/requests.ts';

const AGAIN_MS = 1000;

/**
 * Keeps a site's link running, and tells it that a dashboard is open, until the signal is aborted. `onLinkEnded` says
 * whether the site still has a running session.
 */
export async function followSite(
  site: string,
  env: Env,
  signal: AbortSignal,
  onLinkEnded: () => boolean,
): Promise<void> {
  do {
    await callSite(env, { site }, DASHBOARD, null, { signal }).catch(() => undefined);
    await delay(AGAIN_MS, undefined, { signal }).catch(() => undefined);
  } while (!signal.aborted && onLinkEnded());
}
