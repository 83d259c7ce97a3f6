import { join } from 'node:path';
import { entryAt } from '../../git/small-file.ts';
import { setupFolder } from '../../git/worktree.ts';
import { isSandboxed, withMounts, type Stage } from '../plan.ts';

/** Takes the set-up command, the file that marks its success, then the command to go on with. */
const script = (failure: string): string => `printf 'sandmux: setup: %s\\n' "$1" >&2
sh -c "$1" >&2 </dev/null || {
  status=$?
  echo "sandmux: setup failed with status $status. It runs again at the next start." >&2
  exit ${failure}
}
: >"$2"
shift 2
exec "$@"`;

/** Puts a worktree's `setup` command before the agent, until it has once succeeded there. It must be the last stage. */
export const runSetup: Stage = (plan, { purpose }) => {
  const { setup } = plan.settings;
  if (!plan.worktree || !setup) return plan;
  const folder = setupFolder(plan.worktree.path);
  const marker = join(folder, 'done');
  if (entryAt(marker) && entryAt(plan.worktree.path)) return plan;
  // Under `run`, any other status would pass for the command's own.
  const wrapper = ['/bin/sh', '-c', script(purpose === 'inline' ? '125' : '$status'), 'setup', setup, marker];
  const wrapped = { ...plan, argv: [...wrapper, ...plan.argv], ownArgsAt: plan.ownArgsAt + wrapper.length };
  return isSandboxed(plan) ? withMounts(wrapped, { source: folder, target: folder, writable: true }) : wrapped;
};
