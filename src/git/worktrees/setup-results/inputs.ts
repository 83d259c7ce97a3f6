import { createHash, type Hash } from 'node:crypto';
import { createReadStream, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { contains, realPath } from '../../../base/paths.ts';
import { type OpenRepository, pathOf, readableName } from '../../core/run.ts';
import { entryAt } from '../../core/small-file.ts';
import { entriesIn } from '../walk.ts';

/** The raw names of the files that each pattern matches in a new worktree, copied ones included. */
export function findInputs({ git }: OpenRepository, patterns: string[]): Promise<string[][]> {
  const globbing = git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  const list = ['ls-files', '-z', '--cached', '--others', '--'];
  return Promise.all(patterns.map((pattern) => globbing.fields([...list, `:(glob)${pattern}`])));
}

/** A digest of the names and contents of files, in a worktree that no sandbox has had yet. They need not exist. */
export async function digestFiles(top: string, names: string[]): Promise<string> {
  const hash = createHash('sha256');
  const queue = new Set(names.toSorted());
  for (const name of queue) for (const further of await addEntry(hash, top, name)) queue.add(further);
  return hash.digest('hex');
}

/** Returns what it leads on to: the files of a submodule, or a link's target if that is in the worktree. */
async function addEntry(hash: Hash, top: string, name: string): Promise<string[]> {
  const path = pathOf(top, name);
  const stat = entryAt(path);
  hash.update(JSON.stringify([name, stat?.isFile() && [stat.size, stat.mode & 0o100]]));
  if (stat?.isFile()) for await (const chunk of createReadStream(path)) hash.update(chunk);
  if (stat?.isDirectory()) return entriesIn(top, name).map((entry) => join(name, entry.name));
  if (!stat?.isSymbolicLink()) return [];
  hash.update(JSON.stringify(readlinkSync(path, 'latin1')));
  const target = realPath(join(top, readableName(name)));
  return contains(top, target) && target !== top ? [Buffer.from(relative(top, target)).toString('latin1')] : [];
}
