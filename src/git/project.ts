import { lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfExists } from '../base/files.ts';
import { realPath } from '../base/paths.ts';

export interface Project {
  /** Names the project, and is the same for all its worktrees: the main checkout, a bare repository or a plain folder. */
  root: string;
  /** Absent outside a git repository. */
  repository?: {
    /** The top of the checkout around the directory. */
    checkout: string;
    gitDir: string;
    commonDir: string;
  };
}

/** Finds the project around a real path by reading files: starting git would cost time and obey the folder's settings. */
export function findProject(dir: string): Project {
  for (let checkout = dir; ; checkout = dirname(checkout)) {
    const gitDir = gitDirOf(checkout);
    if (gitDir) {
      const commonDir = realPath(resolve(gitDir, readIfExists(join(gitDir, 'commondir'))?.toString().trim() ?? '.'));
      const isMain = gitDir === commonDir;
      const root = isMain ? checkout : basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
      return { root, repository: { checkout, gitDir, commonDir } };
    }
    if (checkout === dirname(checkout)) return { root: dir };
  }
}

function gitDirOf(checkout: string): string | undefined {
  const entry = join(checkout, '.git');
  const stat = lstatSync(entry, { throwIfNoEntry: false });
  if (!stat) return undefined;
  if (!stat.isFile()) return realPath(entry);
  const target = /^gitdir: (.+)$/m.exec(readFileSync(entry, 'utf8'))?.[1];
  return target && realPath(resolve(checkout, target));
}
