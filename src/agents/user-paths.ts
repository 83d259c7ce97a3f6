import { readdirSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { Env } from '../base/env.ts';
import { contains, userHome } from '../base/paths.ts';
import { trustedRealPath } from '../base/writable-places.ts';
import type { AgentHome } from './home.ts';

const MAX_FILES = 5000;
const MAX_FILE_BYTES = 4 * 1024 * 1024;
const LEFT_BEHIND = /^(\.git|node_modules|\.venv|\.system|\.env(\..*)?|\.netrc|\.npmrc|.*\.(pem|key|p12))$/i;

/** Where the user's own agent keeps what a sandbox's has at this path. */
export function userPath(home: AgentHome, path: string, env: Env): string {
  for (const [folder, variable] of Object.entries(home.user.movedBy)) {
    const moved = env[variable];
    if (moved && isAbsolute(moved) && contains(`/${folder}`, `/${path}`)) {
      return join(moved, relative(`/${folder}`, `/${path}`));
    }
  }
  const alias = Object.entries(home.aliases ?? {}).find(([, target]) => target === path)?.[0];
  return join(userHome(env), alias ?? path);
}

export interface UserFile {
  /** Relative to what was listed. */
  path: string;
  source: string;
  stat: Stats;
}

/**
 * The files at or below a path. Links there are the user's own, as a dotfile manager makes them. But a linked folder may
 * lie in a project, where an agent can plant more, so links within one are followed only if they stay in it. The same
 * goes for the `places` that a sandbox could write.
 */
export function listUserFiles(top: string, places: string[]): UserFile[] {
  const files: UserFile[] = [];
  const visit = (path: string, entry: string, fence: string | undefined, ancestors: string[]): void => {
    const stat = statOf(entry);
    const source = stat && trustedRealPath(entry, places);
    if (!source || files.length >= MAX_FILES || ancestors.includes(source)) return;
    if (fence && !contains(fence, source)) return;
    if (stat.isFile() && stat.size <= MAX_FILE_BYTES) files.push({ path, source, stat });
    if (!stat.isDirectory()) return;
    const isLinked = path !== '' && source !== entry;
    for (const name of readdirSync(source).filter((name) => !LEFT_BEHIND.test(name))) {
      visit(join(path, name), join(source, name), fence ?? (isLinked ? source : undefined), [...ancestors, source]);
    }
  };
  visit('', top, undefined, []);
  return files;
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
