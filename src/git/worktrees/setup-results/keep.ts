import { unlinkSync } from 'node:fs';
import { basename } from 'node:path';
import type { Env } from '../../../base/env.ts';
import { printable } from '../../../base/text.ts';
import { pathOf, readableName } from '../../core/run.ts';
import { entryAt } from '../../core/small-file.ts';
import { copyLiveFiles, withStaging } from '../staged-copy.ts';
import { walk } from '../walk.ts';
import type { Changes } from './changes.ts';
import { isText, wordFinder } from './own-path.ts';
import { addResult, BOUNDS, type ResultNote, trimResults } from './store.ts';

interface Keeping extends Pick<ResultNote, 'key' | 'commit' | 'home'> {
  /** Raw names of the tracked files whose content is in the key. */
  inputs: string[];
  /** Values that must not be written to the disk. */
  secrets: string[];
  /** Whether `setup` is still all that has run in the worktree. */
  isUntouched(): boolean;
  /** Whether a tool makes this file again by itself. */
  isRemade(name: string): boolean;
}

/** Keeps what `setup` has done to a worktree. If a copy could not stand in for another run, it throws the reason. */
export async function keepResult(top: string, { added, changed }: Changes, keeping: Keeping, env: Env): Promise<void> {
  const inputs = new Set(keeping.inputs);
  const other = changed.find((name) => !inputs.has(name) || !entryAt(pathOf(top, name))?.isFile());
  if (other) throw new Error(`it changed ${show(other)}, and may change only tracked files in setup_inputs`);
  if (added.length === 0) throw new Error('it made nothing in the worktree');
  const names = [...added, ...changed];
  const bytes = await sizeOf(top, names);
  if (bytes > BOUNDS.bytes) throw new Error(`it is larger than ${BOUNDS.bytes / 1024 ** 3} GB`);
  await withStaging(top, async (staged) => {
    const [oddity] = await copyLiveFiles({ from: top, to: staged, names, env });
    if (!keeping.isUntouched()) throw new Error('another command was started in the worktree');
    if (oddity) throw new Error(`${show(oddity)} is a repository, a pipe or a socket`);
    const { key, commit, home } = keeping;
    const madeIn = basename(top);
    const toMend = await findOwnName(staged, madeIn, keeping);
    addResult(top, staged, { key, commit, home, madeAt: Date.now(), bytes, madeIn, toMend, replaces: changed });
  });
  await trimResults(env);
}

/** Returns the files and links that can be mended, and removes those that need not be. */
async function findOwnName(staged: string, ownName: string, { secrets, isRemade }: Keeping): Promise<string[]> {
  const wordsIn = wordFinder([ownName, ...secrets]);
  const toMend: string[] = [];
  await walk(staged, (name, entry) => {
    const path = pathOf(staged, name);
    if (entry.name.includes(ownName)) throw new Error(`${show(name)} is named after its worktree`);
    const words = entry.isDirectory() ? [] : wordsIn(path, entry.isSymbolicLink());
    if (words.length === 0) return;
    if (words.some((word) => word !== ownName)) throw new Error(`${show(name)} holds one of the session's secrets`);
    if (isRemade(name)) unlinkSync(path);
    else if (entry.isSymbolicLink() || isText(path)) toMend.push(name);
    else throw new Error(`${show(name)} holds its worktree's path, and is no text that could be mended`);
  });
  return toMend;
}

async function sizeOf(top: string, names: string[]): Promise<number> {
  let bytes = 0;
  const add = (name: string): void => {
    const { size = 0, blocks = 0 } = entryAt(pathOf(top, name)) ?? {};
    bytes += Math.max(size, blocks * 512);
  };
  for (const name of names) {
    add(name);
    if (entryAt(pathOf(top, name))?.isDirectory()) await walk(top, add, name);
  }
  return bytes;
}

function show(raw: string): string {
  return printable(readableName(raw));
}
