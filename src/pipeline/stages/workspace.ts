import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Env, pickEnv, splitAssignment } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { linksOnTheWayTo } from '../../base/links.ts';
import type { Mount } from '../../base/mounts.ts';
import { contains, expandHome, realPath, userHome } from '../../base/paths.ts';
import type { MountSetting } from '../../config/settings.ts';
import { worktreeFolders } from '../../git/worktrees/place.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { privatePlaces } from '../own-places.ts';
import { type Plan, type Stage, withEnv, withMounts } from '../plan.ts';

/** The caller's variables that every sandbox gets. They describe the terminal and the language, and hold no secret. */
const ALLOWED_VARIABLES =
  /^(TERM|TERM_PROGRAM(_VERSION)?|COLORTERM|COLORFGBG|(NO|FORCE)_COLOR|LANG(UAGE)?|LC_[A-Z]+|TZ)$/;

const SYSTEM_FOLDER = /^\/((usr|etc|bin|sbin|lib\w*|var|run|boot|home|run\/user(\/\d+)?)$|(proc|sys)(\/|$)|dev$)/;

/** Gives the sandbox its workspace, the user's mounts, and an environment built from an allow-list. */
export const shareWorkspace: Stage = (plan, { env, request, usersPart }) => {
  const usersEnv = usersPart?.env ?? env;
  if (request.reviewOf) refuseWritingReviewer(plan);
  if (!isSandboxed(plan)) return withUserVariables(plan, usersEnv);
  const isAuthorsWorktree = request.reviewOf && isLinkedWorktree(plan, env);
  if (!plan.worktree && !isAuthorsWorktree) refuseWideWorkspace(plan.dir, env);
  const workspace = { source: plan.dir, target: plan.dir, writable: plan.settings.workspace === 'read-write' };
  const base = { ...pickEnv({ ...env, ...usersPart?.env }, (name) => ALLOWED_VARIABLES.test(name)), HOME: plan.home };
  return withUserVariables(withEnv(withMounts(plan, workspace, ...userMounts(plan, env)), base), usersEnv);
};

/** A reviewer works in the place of another session's files. */
function refuseWritingReviewer(plan: Plan): void {
  if (isSandboxed(plan) && plan.settings.workspace !== 'read-write') return;
  throw new UsageError(
    `under the profile ${plan.profile}, a reviewer could change the work that it reviews`,
    'Give that profile workspace = "throwaway", and a runtime other than host.',
  );
}

function isLinkedWorktree({ project: { repository } }: Plan, env: Env): boolean {
  if (!repository || repository.gitDir === repository.commonDir) return false;
  return worktreeFolders(env).some((folder) => contains(folder, repository.checkout));
}

function refuseWideWorkspace(dir: string, env: Env): void {
  const why = reasonToRefuse(dir, env);
  if (why)
    throw new UsageError(
      `${dir} cannot be a workspace: ${why}`,
      "Start in a project's folder, or name one with --dir.",
    );
}

function reasonToRefuse(dir: string, env: Env): string | undefined {
  const home = realPath(userHome(env));
  if (contains(dir, home)) {
    return `it ${dir === home ? 'is' : 'contains'} your home, so the agent could read your keys and change your start-up files`;
  }
  const isSharedTemp = (statSync(dir).mode & 0o1002) === 0o1002 || dir === realPath(env.TMPDIR || '/tmp');
  if (isSharedTemp) return "it is a shared temp folder, which holds other programs' files and sockets";
  if (SYSTEM_FOLDER.test(dir)) return 'it is a system folder';
  return privatePlaces(env).some((place) => contains(place, dir)) ? "it holds sandmux's own files" : undefined;
}

function userMounts(plan: Plan, env: Env): Mount[] {
  const pathOf = ({ source }: MountSetting): string => resolve(plan.dir, expandHome(source, env));
  const { mounts, optional_mounts } = plan.settings;
  const wanted = [...optional_mounts.filter((mount) => existsSync(pathOf(mount))), ...mounts];
  const writable = [plan.dir, ...wanted.filter((mount) => mount.writable).map((mount) => realPath(pathOf(mount)))];
  return wanted.map((mount) => {
    const source = checkedSource(pathOf(mount), writable, env);
    const target = resolve(plan.dir, expandHome(mount.target ?? mount.source, { HOME: plan.home }));
    return { source, target, writable: mount.writable };
  });
}

function checkedSource(path: string, writable: string[], env: Env): string {
  const refuse = (why: string, cure: string): never => {
    throw new UsageError(`${path} cannot be mounted: ${why}`, cure);
  };
  if (!existsSync(path)) refuse('it does not exist', 'Create it, or move it from `mounts` to `optional_mounts`.');
  const link = linksOnTheWayTo(path).find((step) => writable.some((dir) => contains(dir, step.path)));
  if (link) refuse(`${link.path} is a link that a sandbox could have changed`, 'Name the real path in `mounts`.');
  const source = realPath(path);
  if (privatePlaces(env).some((place) => contains(place, source))) {
    refuse('it would give the sandbox control of sandmux, tmux or a container engine', 'Take it out of `mounts`.');
  }
  return source;
}

export function withUserVariables(plan: Plan, env: Env): Plan {
  return plan.settings.env.reduce((result, entry) => {
    const [name, value = env[name]] = splitAssignment(entry);
    if (!/^[A-Za-z_]\w*$/.test(name) || value?.includes('\0')) {
      throw new UsageError(`"${name}" is not a variable that can be set`, 'Write NAME or NAME=value.');
    }
    // The credentials stage looks for what is not set here in the `.env` files.
    return value === undefined ? result : withEnv(result, { [name]: value });
  }, plan);
}
