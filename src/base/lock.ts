import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { errorCode, SandmuxError } from './errors.ts';

/**
 * Does the work while no other sandmux holds the lock of that path, which need not exist. A killed holder's lock goes
 * stale in five seconds, so the work must not block the event loop for that long.
 */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

async function acquire(path: string): Promise<() => Promise<void>> {
  const deadline = Date.now() + 120_000;
  // The library's own retries would also sit through a full or read-only disk.
  while (Date.now() < deadline) {
    try {
      return await lock(path, { realpath: false, stale: 5000, update: 1000, onCompromised: () => undefined });
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED') throw error;
      await new Promise((resolve) => setTimeout(resolve, 5 + Math.random() * 40));
    }
  }
  throw new SandmuxError(`another sandmux has held ${path}.lock for two minutes`, 'Let it finish, then try again.');
}
