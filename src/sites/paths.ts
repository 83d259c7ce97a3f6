import { mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../base/env.ts';
import { errorCode } from '../base/errors.ts';
import { newSessionId, runtimeDir, stateDir } from '../base/paths.ts';

/** The sockets of a site's link, on the laptop. */
export function linkDir(env: Env, site: string): string {
  return join(runtimeDir(env), 'sites', site);
}

export function linkSocket(env: Env, site: string): string {
  return join(linkDir(env, site), 'link.sock');
}

/**
 * Tells this machine's sessions from others at a site, since several machines may use one account or namespace. It is
 * kept as a link, which is made in one step, so that two commands at once agree on it.
 */
export function machineId(env: Env): string {
  const file = join(stateDir(env), 'sites/id');
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    symlinkSync(newSessionId(), file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  return readlinkSync(file);
}
