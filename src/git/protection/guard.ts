import { renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { describeError } from '../../base/errors.ts';
import { watchPath } from '../../base/watch-path.ts';
import { entryAt } from '../core/small-file.ts';

/**
 * A writable git folder can be given a `commondir`, `config.worktree` or `hooks` that it did not have, and no mount can
 * cover what does not exist. Each is renamed as soon as it appears. Returns the function that ends the guard.
 */
export function guardGitFolder(controls: string[], warn: (text: string) => void): () => void {
  const absent = controls.filter((path) => !entryAt(path));
  const sweep = (): void => {
    for (const path of absent.filter((candidate) => entryAt(candidate))) warn(setAside(path));
  };
  const watches = [...new Set(absent.map((path) => dirname(path)))].map((dir) => watchPath(dir, sweep));
  return () => {
    for (const unwatch of watches) unwatch();
    sweep();
  };
}

function setAside(path: string): string {
  const aside = `${path}.blocked-${Math.random().toString(36).slice(2, 8)}`;
  const cause = `${path} appeared during this session, and would change git's hooks or configuration.`;
  try {
    renameSync(path, aside);
    return `${cause} It was renamed to ${aside}.`;
  } catch (error) {
    return `${cause} Remove it before you run git; sandmux could not: ${describeError(error)}`;
  }
}
