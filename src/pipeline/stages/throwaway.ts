import { isSandboxed } from '../../runtimes/traits.ts';
import { copyOfWorkspace } from '../../runtimes/workspace-copy.ts';
import { type Stage, withWarnings } from '../plan.ts';

/**
 * Puts a writable copy in the place of a throwaway workspace. The stages before it plan for a read-only one, so that all
 * that they hide or protect there is covered in the copy too.
 */
export const copyWorkspace: Stage = (plan, { env }) => {
  if (plan.settings.workspace !== 'throwaway') return plan;
  if (!isSandboxed(plan))
    return withWarnings(plan, 'workspace = "throwaway" is not enforced on the host: writes reach your files');
  const workspaceCopy = copyOfWorkspace(env, plan.id);
  const mounts = plan.mounts.map((mount) =>
    mount.source === plan.dir && mount.target === plan.dir
      ? { ...mount, source: workspaceCopy, writable: true }
      : mount,
  );
  return { ...plan, mounts, workspaceCopy };
};
