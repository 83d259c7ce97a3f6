import { chmodSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makePrivateGitFolder, privateGitFolder } from '../../../git/protection/private-git-folder.ts';
import { REFUSING_HOOK } from '../../../pipeline/git-hooks.ts';
import type { Plan } from '../../../pipeline/plan.ts';

/** Makes what the plan mounts for git from the session's own folder. */
export function prepareGitFiles({ runDir, runFiles, mounts }: Plan): void {
  if (runFiles.some(({ path }) => path === REFUSING_HOOK)) chmodSync(join(runDir, REFUSING_HOOK), 0o700);
  const commonDir = mounts.find(({ source }) => source === privateGitFolder(runDir))?.target;
  if (!commonDir) return;
  const mounted = mounts.flatMap(({ target }) => (dirname(target) === commonDir ? basename(target) : []));
  makePrivateGitFolder(runDir, commonDir, mounted);
}
