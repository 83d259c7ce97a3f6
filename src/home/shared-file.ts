import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { Folder } from '../base/folder.ts';
import { withLock } from '../base/lock.ts';
import { ensureRuntimeDir, runDirsOf } from '../base/paths.ts';
import { isWhole, type SharedFile } from '../credentials/files.ts';
import { readSignIn, writeSignIn } from '../credentials/sets.ts';
import { ledgerFormat } from './ledger.ts';
import { shortHash } from './location.ts';
import { ledgerFile, ramHome } from './plan.ts';

/*
 * Refresh tokens work once, so all sessions that hold a set's real credential file must have the same one. Whichever sees its own change
 * writes it into the others. Nothing more direct will do: Codex cannot refresh a file that is a mount point or has a
 * second hard link, and a shared folder would let a sandbox plant settings for another project's agent.
 */

interface Refresh {
  text: string;
  at: number;
}

/** The session's ledger must be written first, since that is how the others find it. */
export function joinSharedFile(shared: SharedFile, runDir: string, env: Env): Promise<void> {
  return withSignInLock(shared.store, env, () => {
    const saved = readSignIn(shared.store);
    const text = saved?.id === shared.id ? saved.files[shared.path] : undefined;
    if (text === undefined) throw new SandmuxError('the saved sign-in changed during the launch', 'Start again.');
    new Folder(ramHome(runDir)).write(shared.path, text);
  });
}

/** Passes a refresh on to the other sessions, then to the disk. After a `logout` or a new `login` it does nothing. */
export function syncSharedFile(shared: SharedFile, runDir: string, env: Env): Promise<void> {
  const { path, store, id } = shared;
  return withSignInLock(store, env, () => {
    const saved = readSignIn(store);
    if (saved?.id !== id) return;
    const last = saved.files[path] ?? '';
    const own = refreshIn(new Folder(ramHome(runDir)), path, last);
    // What a killed session left may be older than another's refresh.
    if (!own || own.at < (saved.refreshedAt?.[path] ?? 0)) return;
    saveRefresh(shared, own, env, runDir);
  });
}

/** Only under the sign-in's lock. False after a `logout` or a new `login`. `from` is a session that has it already. */
export function saveRefresh(shared: SharedFile, refresh: Refresh, env: Env, from?: string): boolean {
  const { path, store, id } = shared;
  const saved = readSignIn(store);
  if (saved?.id !== id) return false;
  for (const other of otherRunDirs(from, env)) offer(refresh, shared, saved.files[path] ?? '', other);
  const refreshedAt = { ...saved.refreshedAt, [path]: refresh.at };
  writeSignIn(store, { ...saved, files: { ...saved.files, [path]: refresh.text }, refreshedAt });
  return true;
}

export function withSignInLock<T>(store: string, env: Env, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(ensureRuntimeDir(env), `sign-in-${shortHash(store)}`), work);
}

/** The session's file and when it was written, if it holds a sign-in other than the saved one. */
function refreshIn(ram: Folder, path: string, last: string): Refresh | undefined {
  // A sandbox can set the time of modification, but not this one.
  const at = ram.stat(path)?.ctimeMs;
  const text = ram.read(path)?.toString();
  return at !== undefined && text !== last && isWhole(text, last) ? { text, at } : undefined;
}

function offer(refresh: Refresh, { id, path }: SharedFile, last: string, runDir: string): void {
  try {
    if (!ledgerFormat.read(ledgerFile(runDir))?.shared.some((file) => file.id === id && file.path === path)) return;
    const ram = new Folder(ramHome(runDir));
    const hasSignedOut = !ram.stat(path);
    const hasNewer = (refreshIn(ram, path, last)?.at ?? 0) > refresh.at;
    if (!hasSignedOut && !hasNewer) ram.write(path, refresh.text);
  } catch {
    // That session may be ending just now, which must not keep the refresh from the rest or from the disk.
  }
}

function otherRunDirs(runDir: string | undefined, env: Env): string[] {
  if (!existsSync(runDirsOf(env))) return [];
  return readdirSync(runDirsOf(env))
    .map((name) => join(runDirsOf(env), name))
    .filter((dir) => dir !== runDir);
}
