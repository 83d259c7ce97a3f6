import { cp } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { realPath } from '../base/paths.ts';
import type { OpenRepository } from './open-repository.ts';
import { entryAt } from './small-file.ts';

/**
 * Copies the untracked files that `copy_files` names into a new worktree, and returns warnings. A link is copied as a
 * link, because a sandbox may have pointed it at anything of the user's.
 */
export async function copyFiles(from: OpenRepository, to: string, patterns: string[]): Promise<string[]> {
  const warnings: string[] = [];
  const git = from.git.with({ env: { GIT_LITERAL_PATHSPECS: '0' } });
  for (const pattern of patterns) {
    const listed = await git.text(['ls-files', '-z', '--others', '--', `:(glob)${pattern}`]);
    const paths = listed.split('\0').filter((path) => path && !path.endsWith('/'));
    if (paths.length === 0) warnings.push(`copy_files: no untracked file in ${from.checkout} matches ${pattern}`);
    for (const target of paths.map((path) => join(to, path))) {
      if (entryAt(target) || realPath(dirname(target)) !== dirname(target)) continue;
      await cp(from.checkout + target.slice(to.length), target, { verbatimSymlinks: true });
    }
  }
  return warnings;
}

export function checkCopyPatterns(patterns: string[]): void {
  const outside = patterns.find((pattern) => isAbsolute(pattern) || /^(~|\.\.)(\/|$)/.test(normalize(pattern)));
  if (outside === undefined) return;
  throw new UsageError(
    `copy_files has "${outside}", which is outside the checkout`,
    'Give paths from the top of the checkout, such as ".env". Use `mounts` for anything else.',
  );
}
