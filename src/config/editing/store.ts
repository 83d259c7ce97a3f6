import { randomUUID } from 'node:crypto';
import { lstatSync, readlinkSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { writeAtomic } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { realPath, stateDir } from '../../base/paths.ts';
import { decodeText, MAX_TEXT_FILE_BYTES, readBoundedFile } from '../../base/text-file.ts';
import { combineLayers, type Config } from '../config.ts';
import { readUntrustedFile, readProjectSource, readShipped, readUserSource } from '../files.ts';
import { type Layer, type Origin, parseLayer } from '../layer.ts';
import type { Source } from '../source.ts';
import { isTrusted, recordTrust } from '../trust.ts';
import { encodeLike } from './encode.ts';

/** The path of the user's file, or a directory of the project whose file is meant. */
export type Target = string | { env: Env; dir: string };

/** One settings file that can be rewritten. */
export interface Store {
  file: string;
  origin: Origin;
  lock: string;
  /** The layers that this file lies on. */
  below(): Layer[];
  read(): Buffer | undefined;
  /** Resolves to whether the file is in use afterwards, which a project's is only once trusted. */
  write(bytes: Buffer, texts: { before: string; after: string }): Promise<boolean>;
}

export function openStore(target: Target): Store {
  return typeof target === 'string' ? userStore(target) : projectStore(target.env, target.dir);
}

export function readStore({ file, read }: Store): Source {
  return { file, text: decodeText(read() ?? Buffer.alloc(0), file) };
}

/** The settings as they would be with this text in the file. Throws where the text has a fault. */
export function validate({ file, origin, below }: Store, text: string): Config {
  return combineLayers([...below(), parseLayer(origin, { file, text })]);
}

/** Reads, changes, validates and replaces the file, all under its lock. Nothing is written unless the result is valid. */
export function rewrite(store: Store, change: (source: Source) => string): Promise<{ trusted: boolean }> {
  return withLock(store.lock, async () => {
    const { file } = store;
    const original = store.read() ?? Buffer.alloc(0);
    const before = decodeText(original, file);
    const after = change({ file, text: before });
    const bytes = encodeLike(original, after, file);
    if (bytes.length > MAX_TEXT_FILE_BYTES) {
      throw new UsageError(`${file} would grow past 4 MB, the most that sandmux reads`, 'Give a shorter value.');
    }
    validate(store, after);
    // An editor takes no lock, and a file of megabytes can take longer to parse than the lock lasts.
    if (!original.equals(store.read() ?? Buffer.alloc(0))) {
      throw new SandmuxError(`${file} changed while it was being saved`, 'Nothing was written. Try again.');
    }
    return { trusted: after === before || (await store.write(bytes, { before, after })) };
  });
}

function userStore(file: string): Store {
  const real = followLinks(file);
  return {
    file,
    origin: 'user',
    lock: real,
    below: () => [parseLayer('built-in', readShipped())],
    read: () => readBoundedFile(file),
    write: async (bytes) => {
      writeAtomic(real, bytes, { mode: statSync(real, { throwIfNoEntry: false })?.mode });
      return true;
    },
  };
}

function projectStore(env: Env, dir: string): Store {
  const shipped = readShipped();
  const { file, root } = readProjectSource(env, dir, shipped);
  return {
    file,
    origin: 'project',
    // Not beside the file, where a sandbox could hold it.
    lock: join(stateDir(env), 'trust', 'edit'),
    below: () => [parseLayer('built-in', shipped), parseLayer('user', readUserSource(env))],
    read: () => readUntrustedFile(file),
    write: async (bytes, { before, after }) => {
      // The user vouches for their own change, but not for what else the file holds.
      const harmless = before === shipped.text || /^\s*$/.test(before.replace(/#.*/g, ''));
      const trusted = harmless || isTrusted(env, { file, root, text: before });
      replaceWithoutFollowing(file, bytes);
      if (trusted) await recordTrust(env, { file, root, text: after });
      return trusted;
    },
  };
}

/** Also follows a link whose target does not exist yet, as a fresh checkout of dotfiles may have. */
function followLinks(file: string): string {
  // A circle of links fails here with the system's own error.
  if (statSync(file, { throwIfNoEntry: false })) return realPath(file);
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return realPath(file);
  return followLinks(resolve(realPath(dirname(file)), readlinkSync(file)));
}

/** A rename replaces a link that a sandbox plants in the meantime, where `writeAtomic` would write through it. */
function replaceWithoutFollowing(file: string, bytes: Buffer): void {
  const existing = lstatSync(file, { throwIfNoEntry: false });
  const draft = `${file}.${randomUUID()}`;
  const mask = existing?.isFile() ? process.umask(0) : undefined;
  try {
    writeFileSync(draft, bytes, { flag: 'wx', flush: true, mode: existing?.isFile() ? existing.mode & 0o777 : 0o666 });
    renameSync(draft, file);
  } finally {
    if (mask !== undefined) process.umask(mask);
    rmSync(draft, { force: true });
  }
}
