import { join, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { realPath } from '../../base/paths.ts';
import { entryAt, readSmallFile } from './small-file.ts';

export const ALTERNATES_FILE = 'objects/info/alternates';

const MAX_STORES = 20;
const RECENT_COMMITS = 5000;

/** The other object stores that a git folder borrows from, as after `git clone --reference`, and those that they do. */
export function alternatesOf(gitDir: string): string[] {
  const stores = new Set([join(gitDir, 'objects')]);
  for (const store of stores) {
    const lines = readSmallFile(join(store, 'info/alternates'))?.split('\n') ?? [];
    for (const path of lines.filter((line) => /^[^#]/.test(line)).map((line) => resolve(store, line))) {
      if (stores.size <= MAX_STORES && entryAt(realPath(path))?.isDirectory()) stores.add(path);
    }
  }
  return [...stores].slice(1);
}

/** A sandbox that made a repository can name any store in it, but does not know the ids of that store's commits. */
export async function sharesHistory(checkout: string, gitDir: string, store: string, env: Env): Promise<boolean> {
  const { Git } = await import('./run.ts');
  const git = Git.in(checkout, env).with({ env: { GIT_DIR: gitDir } });
  const listings = [['--no-walk'], [`--max-count=${RECENT_COMMITS}`]].map(async (extent) => {
    return (await git.run(['rev-list', '--all', ...extent], { accept: [0, 128] })).stdout;
  });
  const input = Buffer.concat(await Promise.all(listings));
  const { stdout } = await git
    .with({ env: { GIT_OBJECT_DIRECTORY: store } })
    .run(['cat-file', '--buffer', '--batch-check=%(objecttype)'], { input, accept: [0, 128] });
  return /^commit$/m.test(stdout.toString());
}
