import { dirname, join } from 'node:path';
import { entriesOf } from '../../git/core/git-folders.ts';
import { entryAt } from '../../git/core/small-file.ts';
import { setupFolder, type Worktree } from '../../git/core/worktree.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { tools } from '../../tools/table.ts';
import { type Plan, withMounts, type Stage, withWarnings } from '../plan.ts';

/** The task whose status report, `OSC 7501`, tells the supervisor where `setup`'s output ends and the command's begins. */
export const SETUP_TASK = 'sandmux-setup';

/** In the worktree's setup folder. The first marks success, and the second holds the command back while it is there. */
export const [SETUP_DONE, SETUP_HOLD] = ['done', 'hold'];

/** Takes the set-up command, the paths of those two files, then the command to go on with. */
const script = (inline: boolean): string => `printf 'sandmux: setup: %s\\n' "$1" >&2
sh -c "$1" >&2 </dev/null || {
  status=$?
  echo "sandmux: setup failed with status $status. It runs again at the next start." >&2
  exit ${inline ? '125' : '$status'}
}
: >"$2"
while [ -f "$3" ]; do sleep 0.1 2>/dev/null || sleep 1; done
${inline ? '' : `printf '\\033]7501;id=${SETUP_TASK}:state=done\\007'\n`}shift 3
exec "$@"`;

/** Puts a worktree's `setup` command before the agent, until it has once succeeded there. It must be the last stage. */
export const runSetup: Stage = (plan, { purpose }) => {
  const { setup } = plan.settings;
  if (!plan.worktree) return plan;
  if (!setup) return withSetupHint(plan, plan.worktree);
  const folder = setupFolder(plan.worktree.path);
  // What it installs in a throwaway workspace is gone at the next start.
  const marker = plan.workspaceCopy ? '/dev/null' : join(folder, SETUP_DONE);
  if (entryAt(join(folder, SETUP_DONE)) && entryAt(plan.worktree.path)) return plan;
  // Under `run`, any status but 125 would pass for the command's own.
  const wrapper = ['/bin/sh', '-c', script(purpose === 'inline'), 'setup', setup, marker, join(folder, SETUP_HOLD)];
  const argv = [...wrapper, ...plan.argv];
  const wrapped = { ...plan, argv, ownArgsAt: plan.ownArgsAt + wrapper.length, pendingSetup: setup };
  return isSandboxed(plan) ? withMounts(wrapped, { source: folder, target: folder, writable: true }) : wrapped;
};

/** Undoes `runSetup`, for a worktree that has been given a kept result, or a session that wakes. */
export function withoutSetup({ pendingSetup, setupToKeep: _result, ...plan }: Plan): Plan {
  if (pendingSetup === undefined || !plan.worktree) return plan;
  const folder = setupFolder(plan.worktree.path);
  const length = plan.argv.indexOf(join(folder, SETUP_HOLD)) + 1;
  const mounts = plan.mounts.filter(({ source }) => source !== folder);
  return { ...plan, argv: plan.argv.slice(length), ownArgsAt: plan.ownArgsAt - length, mounts };
}

/** Only for a project's first worktree, so that someone who needs no `setup` is not told at every start. */
function withSetupHint(plan: Plan, { path, origin, subfolder }: Worktree): Plan {
  if (entriesOf(dirname(path)).length > 0) return plan;
  const find = (name: string): string | undefined =>
    [join(subfolder, name), name].find((file) => entryAt(join(origin, file)));
  const installs = Object.values(tools).flatMap((tool) => Object.entries(tool.lockfiles ?? {}));
  const [lockfile = '', install] = installs.find(([name]) => find(name)) ?? [];
  if (!install) return plan;
  return withWarnings(
    plan,
    `a new worktree lacks the packages of ${lockfile}; to install them, set setup = "${install}" in the project's sandbox.toml, ` +
      `and setup_inputs = ${JSON.stringify([find(lockfile)])} to reuse the result`,
  );
}
