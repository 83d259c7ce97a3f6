import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { runtimeDir } from '../base/paths.ts';

/** The sockets of a site's link, on the laptop. */
export function linkDir(env: Env, site: string): string {
  return join(runtimeDir(env), 'sites', site);
}

export function linkSocket(env: Env, site: string): string {
  return join(linkDir(env, site), 'link.sock');
}
