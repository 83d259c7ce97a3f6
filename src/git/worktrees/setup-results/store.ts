// Kept results lie beside a project's worktrees: hidden from sandboxes as those are, and on their file system, which a
// reflink needs. Each is a folder that comes and goes by one rename, so none is ever seen in part.
import { mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { array, number, object, string } from 'zod/mini';
import type { Env } from '../../../base/env.ts';
import { errorCode } from '../../../base/errors.ts';
import { type Content, StoredFormat } from '../../../base/stored.ts';
import { subfolders } from '../../core/git-folders.ts';
import { projectFolders } from '../place.ts';
import { removeTree } from '../worktrees.ts';

export const BOUNDS = { perProject: 3, bytes: 10 * 1024 ** 3, days: 14 };

const FOLDER = 'setup-results';
const NOTE = 'result.json';
const DROPPED = '.dropped';

const format = new StoredFormat(() =>
  object({
    key: string(),
    /** What `setup` ran on. */
    commit: string(),
    /** Tells the sandbox's home from a later one at the same path, which lacks what `setup` wrote there. */
    home: string(),
    madeAt: number(),
    bytes: number(),
    /** The name of the worktree's folder, and the raw names of the files and links that have it in them. */
    madeIn: string(),
    toMend: array(string()),
    /** Raw names of the inputs that `setup` has rewritten. */
    replaces: array(string()),
  }),
);

export type ResultNote = Content<typeof format>;

export interface KeptResult extends ResultNote {
  dir: string;
}

/** Those with this key that are not too old, the newest first. */
export function findResults(worktreePath: string, key: string): KeptResult[] {
  return readResults(subfolders(join(dirname(worktreePath), FOLDER))).filter((result) => result.key === key);
}

/** Those of all projects. */
export function allResults(env: Env): KeptResult[] {
  return readResults(projectFolders(env).flatMap((folder) => subfolders(join(folder, FOLDER))));
}

export function filesOf({ dir }: KeptResult): string {
  return join(dir, 'files');
}

/** `staged` is a folder named `files`, alone in its parent. Of two launches that keep the same result, the first wins. */
export function addResult(worktreePath: string, staged: string, note: ResultNote): void {
  const results = join(dirname(worktreePath), FOLDER);
  mkdirSync(results, { recursive: true, mode: 0o700 });
  format.write(join(dirname(staged), NOTE), note);
  try {
    renameSync(dirname(staged), join(results, `${note.key.slice(0, 16)}-${note.commit.slice(0, 12)}`));
  } catch (error) {
    if (!['ENOTEMPTY', 'EEXIST'].includes(errorCode(error) ?? '')) throw error;
  }
}

/** Removes the oldest results of all projects until the bounds hold, and those that cannot be read. */
export async function trimResults(env: Env, bounds = BOUNDS): Promise<void> {
  const all = projectFolders(env).flatMap((folder) => subfolders(join(folder, FOLDER)));
  const kept: KeptResult[] = [];
  for (const result of readResults(all)) {
    const siblings = kept.filter(({ dir }) => dirname(dir) === dirname(result.dir));
    const bytes = kept.reduce((sum, other) => sum + other.bytes, result.bytes);
    if (siblings.length < bounds.perProject && bytes <= bounds.bytes) kept.push(result);
  }
  for (const dir of all) if (!kept.some((result) => result.dir === dir)) await dropResult(dir);
}

export async function dropResult(dir: string): Promise<void> {
  const dropped = dir.endsWith(DROPPED) ? dir : `${dir}-${process.pid}${DROPPED}`;
  try {
    renameSync(dir, dropped);
    await removeTree(dropped);
  } catch {
    // Another launch is removing it too. What is left goes at the next trim.
  }
}

function readResults(dirs: string[]): KeptResult[] {
  return dirs
    .filter((dir) => !basename(dir).endsWith(DROPPED))
    .flatMap((dir) => {
      const note = format.read(join(dir, NOTE), () => undefined);
      return note && Date.now() - note.madeAt < BOUNDS.days * 86_400_000 ? { ...note, dir } : [];
    })
    .sort((a, b) => b.madeAt - a.madeAt);
}
