import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { errorCode } from './errors.ts';

/**
 * Replaces a file in one step, through a link if it is one, so it is not for places that a sandbox can write. A new
 * file is private unless `mode` says otherwise. `durable: false` skips the flush, for what a reboot outdates anyway.
 */
export function writeAtomic(
  file: string,
  content: string | Buffer,
  { mode = 0o600, durable = true }: { mode?: number; durable?: boolean } = {},
): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, content, { mode, fsync: durable });
}

export function readIfExists(file: string): Buffer | undefined {
  return unlessMissing(() => readFileSync(file));
}

/** Given only the name of an encoding, Node builds such an object for each call. */
const AS_UTF8 = { encoding: 'utf8' } as const;

/** Node reads UTF-8 in one native call, which counts where there are hundreds of files. */
export function readUtf8IfExists(file: string): string | undefined {
  return unlessMissing(() => readFileSync(file, AS_UTF8));
}

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
