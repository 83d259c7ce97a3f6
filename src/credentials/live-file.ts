import { closeSync, constants, existsSync, ftruncateSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { isTree } from '../agents/home.ts';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { readIfExists, writeAtomic } from '../base/files.ts';
import { withLock } from '../base/lock.ts';
import { ensureRuntimeDir } from '../base/paths.ts';
import type { Folder } from './folder.ts';
import { shortHash } from './home-location.ts';
import type { SharedFile } from './home-plan.ts';
import { readSignIn, writeSignIn } from './sets.ts';
import { parseJson } from './stored.ts';

/*
 * Refresh tokens work once, so all sessions of a set must hold the same file. Each has a hard link to one live file in
 * RAM: a write in place reaches all at once, and a file that was replaced by rename is copied in and linked again. A
 * shared folder would be simpler, but would let a sandbox plant settings for another project's agent.
 */

export function joinLiveFile(shared: SharedFile, ram: Folder, env: Env): Promise<void> {
  return withSignInLock(shared.store, env, () => {
    const saved = readSignIn(shared.store);
    const text = saved?.id === shared.id ? saved.files[shared.path] : undefined;
    if (text === undefined) throw new SandmuxError('the saved sign-in changed during the launch', 'Start again.');
    const live = liveFile(shared, env);
    if (!existsSync(live)) writeAtomic(live, text, { durable: false });
    ram.hardLink(shared.path, live);
  });
}

/** Passes a refresh on to the other sessions and to the disk. After a `logout` or a new `login` it does nothing. */
export function saveLiveFile(shared: SharedFile, ram: Folder, env: Env): Promise<void> {
  return withSignInLock(shared.store, env, () => {
    const saved = readSignIn(shared.store);
    if (saved?.id !== shared.id) return;
    const last = saved.files[shared.path] ?? '';
    const live = liveFile(shared, env);
    rejoin(shared.path, ram, live, last);
    const text = readIfExists(live)?.toString();
    if (text === last || !isWhole(text, last)) return;
    writeSignIn(shared.store, { ...saved, files: { ...saved.files, [shared.path]: text } });
  });
}

/** The last session to leave removes the live file. */
export function leaveLiveFile(shared: SharedFile, ram: Folder, env: Env): Promise<void> {
  return withSignInLock(shared.store, env, () => {
    ram.unlink(shared.path);
    const live = liveFile(shared, env);
    if (statSync(live, { throwIfNoEntry: false })?.nlink === 1) rmSync(live);
  });
}

export function withSignInLock<T>(store: string, env: Env, work: () => T): Promise<T> {
  return withLock(join(liveDir(env), shortHash(store)), work);
}

function rejoin(path: string, ram: Folder, live: string, last: string): void {
  const own = ram.stat(path);
  const common = statSync(live, { throwIfNoEntry: false });
  if (!own || own.ino === common?.ino) return;
  const text = ram.read(path)?.toString();
  if (!isWhole(text, last)) return;
  // What a killed session left may be older than another's refresh.
  if (!common || own.mtimeMs >= common.mtimeMs) overwrite(live, text);
  if (ram.stat(path)?.ctimeMs === own.ctimeMs) ram.hardLink(path, live);
}

/** In place, to keep the links, and without a moment in which the file is empty. */
function overwrite(file: string, text: string): void {
  const fd = openSync(file, constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    ftruncateSync(fd, writeSync(fd, text, 0));
  } finally {
    closeSync(fd);
  }
}

/** A half-written or emptied file must not take the place of a working sign-in. */
export function isWhole(text: string | undefined, last = text): text is string {
  if (!text?.trim() || text.length > 1024 * 1024) return false;
  if (!last?.trimStart().startsWith('{')) return true;
  const parsed = parseJson(text);
  return isTree(parsed) && Object.keys(parsed).length > 0;
}

function liveFile({ id, path }: SharedFile, env: Env): string {
  return join(liveDir(env), shortHash(id, path));
}

function liveDir(env: Env): string {
  return join(ensureRuntimeDir(env), 'sign-ins');
}
