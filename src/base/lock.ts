import fs, { closeSync, existsSync, fstatSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { errorCode, SandmuxError } from './errors.ts';

/**
 * Does the work while no other sandmux holds the lock of that path, which need not exist. A holder that is killed, or
 * stands still for five seconds, loses the lock. Its work then counts as failed, and can find that out in time by
 * calling `assertHeld` before a step that cannot be taken back.
 */
export async function withLock<T>(path: string, work: (assertHeld: () => void) => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const folder = `${path}.lock`;
  // An open folder keeps its inode number to itself, which tells it from the folder of a later holder.
  let own: number | undefined;
  const isLost = (): boolean =>
    own !== undefined && statSync(folder, { throwIfNoEntry: false })?.ino !== fstatSync(own).ino;
  const assertHeld = (): void => {
    if (!isLost() || !existsSync(dirname(path))) return;
    throw new SandmuxError(
      `this sandmux stood still for so long that another took over its lock, ${folder}`,
      'The two may have made changes at the same time. Check the result, and try again if it is not there.',
    );
  };
  const release = await acquire(path, isLost);
  try {
    own = openSync(folder, 'r');
    const result = await work(assertHeld);
    assertHeld();
    return result;
  } finally {
    await release().catch(() => undefined);
    if (own !== undefined) closeSync(own);
  }
}

async function acquire(path: string, isLost: () => boolean): Promise<() => Promise<void>> {
  // The library would remove the lock of whoever holds it by then.
  const carefulFs = {
    ...fs,
    rmdir: (folder: string, done: fs.NoParamCallback) => (isLost() ? done(null) : fs.rmdir(folder, done)),
    rmdirSync: (folder: string) => isLost() || fs.rmdirSync(folder),
  };
  // Its own report of a loss comes on a timer, which is too late for work that ends first.
  const options = { realpath: false, stale: 5000, update: 1000, fs: carefulFs, onCompromised: () => undefined };
  const deadline = Date.now() + 120_000;
  // The library's own retries would also sit through a full or read-only disk.
  while (Date.now() < deadline) {
    try {
      return await lock(path, options);
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED') throw error;
      await new Promise((resolve) => setTimeout(resolve, 5 + Math.random() * 40));
    }
  }
  throw new SandmuxError(`another sandmux has held ${path}.lock for two minutes`, 'Let it finish, then try again.');
}
