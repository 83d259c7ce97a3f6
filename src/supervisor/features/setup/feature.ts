import { Folder } from '../../../base/folder.ts';
import { setupFolder } from '../../../git/core/worktree.ts';
import { SETUP_DONE, SETUP_HOLD } from '../../../pipeline/stages/setup.ts';
import type { Feature } from '../../core/feature.ts';

/** A file watch would miss what is written from an engine's virtual machine. */
const LOOK_EVERY_MS = 100;

/** Keeps the result of the worktree's `setup` for later worktrees. The command is held back until that is done. */
export const setup: Feature = async (session) => {
  const { worktree, setupToKeep } = session.plan;
  if (!worktree) return undefined;
  const folder = new Folder(setupFolder(worktree.path));
  // A supervisor that was killed has left its own. One that lives learns that it no longer has the worktree to itself.
  folder.unlink(SETUP_HOLD);
  if (!setupToKeep) return undefined;
  const keep = await (await import('./result.ts')).prepareToKeep(session, worktree, setupToKeep);
  folder.write(SETUP_HOLD, '');
  let keeping: Promise<void> | undefined;
  const look = (): void => {
    if (keeping || !folder.stat(SETUP_DONE)) return;
    clearInterval(timer);
    keeping = keep(() => folder.stat(SETUP_HOLD) !== undefined)
      .catch((error: Error) => session.warn(`the result of setup is not kept for later worktrees: ${error.message}`))
      .finally(() => folder.unlink(SETUP_HOLD));
  };
  const timer = setInterval(look, LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    look();
    return keeping;
  };
};
