import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { errorCode, UsageError } from '../base/errors.ts';
import { configDir, packageRoot, realPath } from '../base/paths.ts';
import { decodeText, MAX_TEXT_FILE_BYTES, readTextFile } from '../base/text-file.ts';
import { findProject } from '../git/core/project.ts';
import type { Source } from './source.ts';

const FILE_NAME = 'sandbox.toml';

export interface ProjectSource extends Source {
  /** The project whose trust the file needs. */
  root: string;
}

export function userSettingsFile(env: Env): string {
  return join(configDir(env), FILE_NAME);
}

export function readShipped(): Source {
  const file = join(packageRoot, FILE_NAME);
  return { file, text: decodeText(readFileSync(file), file) };
}

/** A file that does not exist reads as an empty one. */
export function readUserSource(env: Env): Source {
  const file = userSettingsFile(env);
  return { file, text: readTextFile(file) ?? '' };
}

/**
 * The project's file for a directory: that of its checkout, and for a worktree without one the main checkout's. Where
 * there is none, or only a copy of the shipped file or the user's own, it is empty and names the place for a new one.
 */
export function readProjectSource(env: Env, dir: string, shipped = readShipped()): ProjectSource {
  const { root, repository } = findProject(realPath(dir));
  const files = [...new Set([repository?.checkout ?? root, root])].map((folder) => join(folder, FILE_NAME));
  const userFile = userSettingsFile(env);
  for (const file of files) {
    const bytes = file === realPath(userFile) ? undefined : readUntrustedFile(file);
    const text = bytes && decodeText(bytes, file);
    if (text && text !== shipped.text) return { file, text, root };
  }
  return { file: files[0] ?? join(root, FILE_NAME), text: '', root };
}

/** Reads a file that a sandbox may have put there: never through a link, and without waiting on a pipe. */
export function readUntrustedFile(file: string): Buffer | undefined {
  const notPlain = (): UsageError =>
    new UsageError(
      `${file} is not a plain file`,
      "A sandbox could have put it there, so it is not followed. Remove it, or put the project's settings in its place.",
    );
  const entry = lstatSync(file, { throwIfNoEntry: false });
  if (!entry) return undefined;
  if (!entry.isFile()) throw notPlain();
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stat = fstatSync(descriptor);
    if (!stat.isFile()) throw notPlain();
    if (stat.size > MAX_TEXT_FILE_BYTES) {
      throw new UsageError(`${file} is larger than 4 MB, the most that sandmux reads`, 'Make it smaller.');
    }
    return readFileSync(descriptor);
  } catch (error) {
    throw errorCode(error) === 'ELOOP' ? notPlain() : error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
