// Objects cross the link as packs. Each is whole in a file before git reads it, so a cut link leaves nothing.
import { createReadStream, createWriteStream, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { SandmuxError } from '../../base/errors.ts';
import type { Git } from '../core/run.ts';

/** Of what a site may send in one go. */
const MOST_GB = 4;

/** Those of the names that stand for an object which git has, as ids. */
export async function presentAmong(git: Git, names: string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const lines = await git.text(['cat-file', '--batch-check=%(objectname)'], linesOf(names));
  return lines.split('\n').filter((line) => !line.includes(' '));
}

/** Packs all that `wanted` leads to, but for what the commits in `known` do. Returns the file. */
export async function packHistory(git: Git, scratch: string, wanted: string[], known: string[]): Promise<string> {
  // git looks into the tree of a known commit only if that is a parent of a wanted one.
  const spared = await presentAmong(git, [...known, ...known.map((commit) => `${commit}^{tree}`)]);
  return pack(git, scratch, ['--revs', '--thin'], [...wanted, ...spared.map((id) => `^${id}`)]);
}

/** Packs just these objects. A search for deltas among unrelated files would triple the time, and save under a tenth. */
export function packObjects(git: Git, scratch: string, ids: string[]): Promise<string> {
  return pack(git, scratch, ['--window=0'], ids);
}

export function sendFile(file: string, stream: Writable): Promise<void> {
  return pipeline(createReadStream(file), stream);
}

export async function receiveFile(stream: Readable, scratch: string, mostBytes = Infinity): Promise<string> {
  const file = join(scratch, 'received');
  let bytes = 0;
  const count = async function* (chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > mostBytes) throw tooMuch();
      yield chunk;
    }
  };
  await pipeline(stream, count, createWriteStream(file));
  return file;
}

export function receiveUntrusted(stream: Readable, scratch: string): Promise<string> {
  return receiveFile(stream, scratch, MOST_GB * 1024 ** 3);
}

/** At a site: adds the laptop's pack to a folder of objects. */
export async function keepPack(git: Git, objects: string, file: string, scratch: string): Promise<void> {
  const { dir } = await indexApart(git, objects, file, scratch, []);
  mkdirSync(join(objects, 'pack'), { recursive: true });
  // git sees a pack once its index is there.
  for (const name of readdirSync(join(dir, 'pack')).sort((a, b) => +a.endsWith('.idx') - +b.endsWith('.idx'))) {
    renameSync(join(dir, 'pack', name), join(objects, 'pack', name));
  }
}

/**
 * On the laptop: takes from a site's pack what `wanted` leads to, and nothing else. It takes nothing unless every object
 * passes git's strict checks, which refuse paths such as `.git` and `..`, and none is missing.
 */
export async function admitPack(
  git: Git,
  objects: string,
  { file, scratch, wanted, known }: { file: string; scratch: string; wanted: string[]; known: string[] },
): Promise<void> {
  const { apart } = await indexApart(git, objects, file, scratch, ['--strict']);
  const spared = (await presentAmong(git, known)).map((id) => `^${id}`);
  const checked = await pack(apart, scratch, ['--revs', '--local', '--window=0'], [...wanted, ...spared]);
  await apart.text(['rev-list', '--objects', '--quiet', '--stdin'], linesOf([...wanted, ...spared]));
  await git.run(['unpack-objects', '-q'], { inputFile: checked });
}

/** Packs a commit's history for another pod. It looks for no new deltas, since an agent works beside it. */
export function packWholeHistory(git: Git, scratch: string, commit: string): Promise<string> {
  return pack(git, scratch, ['--revs', '--window=0'], [commit]);
}

/** Takes from another pod's pack what `repack` finds by ids, which vouch for it, and nothing else. It throws if any lacks. */
export async function keepRepacked(
  git: Git,
  objects: string,
  { file, scratch }: { file: string; scratch: string },
  repack: (git: Git) => Promise<string>,
): Promise<void> {
  const { apart } = await indexApart(git, objects, file, scratch, []);
  await keepPack(git, objects, await repack(apart), join(scratch, 'checked'));
}

export async function kilobytesOf(git: Git): Promise<number> {
  const sizes = (await git.text(['count-objects', '-v'])).matchAll(/^size(?:-pack)?: (\d+)/gm);
  return [...sizes].reduce((sum, [, size]) => sum + Number(size), 0);
}

async function indexApart(
  git: Git,
  objects: string,
  file: string,
  scratch: string,
  checks: string[],
): Promise<{ dir: string; apart: Git }> {
  const dir = join(scratch, 'objects');
  mkdirSync(join(dir, 'pack'), { recursive: true });
  const apart = git.with({
    env: { GIT_OBJECT_DIRECTORY: dir, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
  });
  await apart.run(['index-pack', '--stdin', '--fix-thin', ...checks], { inputFile: file });
  return { dir, apart };
}

async function pack(git: Git, scratch: string, options: string[], lines: string[]): Promise<string> {
  const outputFile = join(scratch, 'pack');
  const args = ['pack-objects', '-q', '--stdout', '--delta-base-offset', ...options];
  await git.run(args, { input: linesOf(lines), outputFile });
  return outputFile;
}

function linesOf(names: string[]): string {
  return names.map((name) => `${name}\n`).join('');
}

function tooMuch(): SandmuxError {
  return new SandmuxError(
    `the session has more than ${MOST_GB} GB of new work, which is too much to fetch`,
    'Have it delete or ignore the large files, then try again.',
  );
}
