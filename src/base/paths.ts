import { existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Env } from './env.ts';
import { SandmuxError } from './errors.ts';

/** The installed package. Bundles sit one level below it, and this source file two. */
export const packageRoot = resolve(
  fileURLToPath(import.meta.url),
  import.meta.url.endsWith('.ts') ? '../../..' : '../..',
);

export function distFile(name: string): string {
  return join(packageRoot, 'dist', name);
}

export function userHome(env: Env): string {
  return env.HOME || homedir();
}

export function configDir(env: Env): string {
  return atSite(env, 'config') ?? join(xdgDir(env, 'XDG_CONFIG_HOME', '.config'), 'sandmux');
}

export function stateDir(env: Env): string {
  return atSite(env, 'state') ?? join(xdgDir(env, 'XDG_STATE_HOME', '.local/state'), 'sandmux');
}

export function dataDir(env: Env): string {
  return atSite(env, 'data') ?? join(xdgDir(env, 'XDG_DATA_HOME', '.local/share'), 'sandmux');
}

/** A site keeps each laptop's settings and sessions in a folder apart from those of the account's own sandmux. */
function atSite({ SANDMUX_SITE_DIR: dir }: Env, part: string): string | undefined {
  return dir ? join(dir, part) : undefined;
}

/** The XDG specification says to ignore a value that is empty or relative. */
export function xdgDir(env: Env, variable: string, fallback: string): string {
  const value = env[variable];
  return value && isAbsolute(value) ? value : join(userHome(env), fallback);
}

/** For sockets and live credentials. Call `ensureRuntimeDir` before writing there. */
export function runtimeDir(env: Env): string {
  const base = env.XDG_RUNTIME_DIR;
  const name = env.SANDMUX_SITE_DIR ? `sandmux-${basename(env.SANDMUX_SITE_DIR)}` : 'sandmux';
  if (base && isAbsolute(base) && existsSync(base)) return join(base, name);
  return join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), `${name}-${process.getuid?.()}`);
}

/** Its parent may be shared with other users, so the folder is made first and only then checked to be ours alone. */
export function ensureRuntimeDir(env: Env): string {
  const dir = runtimeDir(env);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const stat = lstatSync(dir);
  if (!stat.isDirectory() || stat.uid !== process.getuid?.() || stat.mode & 0o077) {
    throw new SandmuxError(
      `${dir} is not a private folder of yours, so sockets and credentials cannot go there`,
      'Remove it, or set XDG_RUNTIME_DIR to a folder that only you can open.',
    );
  }
  return dir;
}

export function expandHome(path: string, env: Env): string {
  return path === '~' || path.startsWith('~/') ? join(userHome(env), path.slice(1)) : path;
}

/** Writes the home as `~`, for display. */
export function shortenHome(path: string, env: Env): string {
  const home = userHome(env);
  return home !== '/' && contains(home, path) ? `~${path.slice(home.length)}` : path;
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Resolves the links in as much of the path as exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Twelve hex digits. It has to be unique, not secret, and `node:crypto` is slow to load. */
export function newSessionId(): string {
  return Math.floor(Math.random() * 2 ** 48)
    .toString(16)
    .padStart(12, '0');
}

export function runDirsOf(env: Env): string {
  return join(runtimeDir(env), 'run');
}

/** The private RAM folder that a session has while it runs. */
export function runDirOf(env: Env, id: string): string {
  return join(runDirsOf(env), id);
}

/** A folder of the run folder that the sandbox writes. In a pod a link stands there, which leads to one that is mounted. */
export function runSubfolder(runDir: string, name: string): string {
  const path = join(runDir, name);
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : path;
}
