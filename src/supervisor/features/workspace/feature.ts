import { chmodSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makePrivateGitFolder, privateGitFolder } from '../../../git/protection/private-git-folder.ts';
import { watchProtectedPaths } from '../../../git/protection/watch.ts';
import { REFUSING_HOOK } from '../../../pipeline/git-hooks.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import { isSandboxed } from '../../../runtimes/traits.ts';
import { makeWorkspaceCopy, removeWorkspaceCopy } from '../../../runtimes/workspace-copy.ts';
import type { Feature } from '../../core/feature.ts';

/** How many folders are searched for a new `.git`. `run` waits for the search, so it is given less. */
const SEARCHED_FOLDERS = { window: 20_000, inline: 300 };

/** Looks at the protected paths after each turn, and at the end. */
export const workspace: Feature = (session) => {
  const { plan, env } = session;
  if (!isSandboxed(plan)) return undefined;
  prepareGitFiles(plan);
  const limit = session.name === undefined ? SEARCHED_FOLDERS.inline : SEARCHED_FOLDERS.window;
  const watcher = watchProtectedPaths(plan, env, limit, (text) => session.warn(text));
  session.events.on('status', (status) => {
    if (status === 'idle') void watcher.look();
  });
  return () => {
    watcher.stop();
    return watcher.look();
  };
};

/** Makes what the plan mounts for git from the session's own folder. */
function prepareGitFiles({ runDir, runFiles, mounts }: Plan): void {
  if (runFiles.some(({ path }) => path === REFUSING_HOOK)) chmodSync(join(runDir, REFUSING_HOOK), 0o700);
  const commonDir = mounts.find(({ source }) => source === privateGitFolder(runDir))?.target;
  if (!commonDir) return;
  const mounted = mounts.flatMap(({ target }) => (dirname(target) === commonDir ? basename(target) : []));
  makePrivateGitFolder(runDir, commonDir, mounted);
}

/** Makes the copy that a throwaway workspace is, and discards it at the end. It lasts through a hibernation. */
export const throwaway: Feature = async (session) => {
  const { dir, workspaceCopy } = session.plan;
  if (!workspaceCopy) return undefined;
  const discard = async (): Promise<void> => (session.isAsleep ? undefined : removeWorkspaceCopy(workspaceCopy));
  if (session.wasAsleep) return discard;
  session.update({ progress: 'copying the workspace; what is written there is discarded when the session stops' });
  try {
    await makeWorkspaceCopy(dir, workspaceCopy, session.env);
  } catch (error) {
    await discard();
    throw error;
  }
  return discard;
};
