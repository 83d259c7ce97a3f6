import { chmodSync, mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import { run } from '../../base/run.ts';
import { printable } from '../../base/text.ts';
import { joinFields, pathOf, readableName } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { entriesIn } from './walk.ts';

export interface Copy {
  /** A real path. */
  from: string;
  /** A folder that no sandbox reaches. */
  to: string;
  /** Raw names of files, links and folders, none inside another. */
  names: string[];
  env: Env;
  onProgress?(text: string): void;
}

/** Entries of one folder, for one process to copy. */
interface Batch {
  folder: string;
  names: string[];
}

const PROGRESS_EVERY_MS = 1000;
const WORKERS = Math.min(availableParallelism(), 4);
/** More than one, since the entries of a folder differ in size. */
const BATCHES_PER_WORKER = 4;

// Each script copies the names on its stdin from the folder $1 to the folder $2, with links as links. A process keeps
// its working directory whatever is renamed, so no link above that is followed once `pwd` has agreed.
const ENTER = 'cd "$1" && [ "$(pwd -P)" = "$1" ] || { echo "$1 is gone, or is reached through a link" >&2; exit 1; }';

/** How to copy, from the fastest to the most careful. */
export const METHODS = {
  /** Makes reflinks where it can, but follows a link that takes a folder's place while it runs. */
  cp:
    process.platform === 'linux'
      ? 'exec xargs -0 cp -RP --reflink=auto --preserve=mode,timestamps,links -t "$2"'
      : `exec xargs -0 sh -c 'cp -cRPp "$@" "$0"' "$2"`,
  /** Follows no such link. GNU tar ends with 1 if a file changed while it was read. */
  tar: `{ tar --null -T - -cf - || ${process.platform === 'linux' ? '[ $? = 1 ] ||' : ''} kill $$; } | tar -C "$2" --no-same-owner -xpf -`,
};

/** Copies with a few processes at once. No file of the copy is a hard link to one of the source. */
export async function copyTree({ from, to, names, env, onProgress }: Copy, method: string): Promise<void> {
  const PATH = ['cp', 'tar', 'xargs', 'sh']
    .flatMap((name) => findHostProgram(name, { PATH: `/usr/bin:/bin:${env.PATH}` }, [from]) ?? [])
    .map(dirname)
    .join(':');
  mkdirSync(to, { recursive: true, mode: 0o700 });
  const batches = batchesOf(openFolders(from, to, names));
  const total = batches.reduce((sum, batch) => sum + batch.names.length, 0);
  let [done, reportedAt] = [0, 0];
  let failure: string | undefined;
  const copyBatch = async (batch: Batch): Promise<void> => {
    const folder = readableName(batch.folder);
    if (Date.now() - reportedAt >= PROGRESS_EVERY_MS) {
      onProgress?.(`copying ${printable(join(folder, readableName(batch.names[0] ?? '')))} (${done + 1} of ${total})`);
      reportedAt = Date.now();
    }
    const args = ['-c', `${ENTER}\n${method}`, 'copy', join(from, folder), join(to, folder)];
    const input = joinFields(batch.names.map((name) => `./${name}`));
    const { failed, stderr, shortMessage } = await run('/bin/sh', args, { env: { PATH, LC_ALL: 'C' }, input });
    if (failed) failure ??= stderr.split('\n')[0] || shortMessage;
    done += batch.names.length;
  };
  const work = async (): Promise<void> => {
    for (let batch = batches.shift(); batch && failure === undefined; batch = batches.shift()) await copyBatch(batch);
  };
  await Promise.all(Array.from({ length: WORKERS }, work));
  if (failure === undefined) return;
  throw new SandmuxError(
    `files of ${from} could not be copied: ${printable(failure)}`,
    `Check that you can read them, and that there is room in ${dirname(to)}.`,
  );
}

/** Makes the folders that the batches copy into. Where there are few names, each folder gives way to its entries. */
function openFolders(from: string, to: string, names: string[]): string[] {
  for (const folder of new Set(names.map(dirname))) mkdirSync(pathOf(to, folder), { recursive: true });
  const folders = names.filter((name) => entryAt(pathOf(from, name))?.isDirectory());
  if (folders.length > WORKERS * BATCHES_PER_WORKER) return names;
  return names.flatMap((name) => {
    if (!folders.includes(name)) return name;
    mkdirSync(pathOf(to, name));
    chmodSync(pathOf(to, name), ((entryAt(pathOf(from, name))?.mode ?? 0) & 0o777) | 0o700);
    return entriesIn(from, name).map((entry) => `${name}/${entry.name}`);
  });
}

function batchesOf(names: string[]): Batch[] {
  const size = Math.ceil(names.length / (WORKERS * BATCHES_PER_WORKER));
  const batches: Batch[] = [];
  for (const name of names) {
    const last = batches.at(-1);
    if (last?.folder === dirname(name) && last.names.length < size) last.names.push(basename(name));
    else batches.push({ folder: dirname(name), names: [basename(name)] });
  }
  return batches;
}
