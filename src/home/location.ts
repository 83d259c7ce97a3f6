import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import type { Env } from '../base/env.ts';
import { dataDir, realPath } from '../base/paths.ts';

/** Each project, profile and credential set has its own home. The readable part of the name is only for people. */
export function homeDir(env: Env, owner: { project: string; profile: string; credentials: string }): string {
  const label = `${basename(owner.project)}-${owner.profile}`.replace(/[^\w-]+/g, '_').slice(0, 60);
  const hash = shortHash(owner.project, owner.profile, owner.credentials);
  return join(realPath(dataDir(env)), 'homes', `${label}-${hash}`, 'home');
}

/** A file of sandmux's own about a home. It lies beside the home, where no sandbox reaches. */
export function pathBesideHome(home: string, name: string): string {
  return join(dirname(home), name);
}

export function shortHash(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}
