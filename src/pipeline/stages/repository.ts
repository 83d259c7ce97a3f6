import { dirname, join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { contains, realPath } from '../../base/paths.ts';
import type { Repository } from '../../git/project.ts';
import { entryAt } from '../../git/small-file.ts';
import type { Worktree } from '../../git/worktree.ts';
import { isSandboxed, withMounts, withWarnings, type Plan, type Stage } from '../plan.ts';
import { protectedPaths, writableMountOf } from '../protected-paths.ts';

/** What a commit in a linked worktree writes, of all that the repository's worktrees share. */
const SHARED_DATA = ['objects', 'refs', 'logs', 'reftable', 'lfs', 'rr-cache'];

/** Shows the repository around the workspace, and keeps read-only what the host will later run. */
export const protectRepository: Stage = (plan, { env }) => {
  if (!isSandboxed(plan)) return plan;
  const next = withRepository(plan, env);
  return plan.worktree && !entryAt(plan.worktree.path) ? withForeseenPaths(next, plan.worktree, env) : next;
};

/** It adds only what is missing, so it can be applied again once a worktree has been made. */
export function withRepository(plan: Plan, env: Env): Plan {
  const { repository, disowned } = plan.project;
  let next = repository ? mountRepository(plan, repository) : plan;
  if (disowned) next = warnOnce(next, disownedWarning(disowned));
  return protectedPaths(next, env).sort().reduce(protect, next);
}

/** A worktree that is not made yet will have its own git files, and the protected files that its branch has. */
async function withForeseenPaths(plan: Plan, worktree: Worktree, env: Env): Promise<Plan> {
  const { foreseeEntries } = await import('../../git/choose-worktree.ts');
  const candidates = protectedPaths(plan, env).filter((path) => writableMountOf(plan, path));
  const gitDir = plan.project.repository?.gitDir ?? '';
  const gitFiles = [join(worktree.path, '.git'), ...['commondir', 'gitdir'].map((name) => join(gitDir, name))];
  const foreseen = [
    ...candidates.filter((path) => gitFiles.includes(path)),
    ...(await foreseeEntries(worktree, candidates, env)),
  ];
  return foreseen.reduce((next, path) => (contains(path, plan.dir) ? next : bind(next, path, false)), plan);
}

function mountRepository(plan: Plan, { checkout, gitDir, commonDir }: Repository): Plan {
  const writable = plan.settings.git === 'read-write';
  const shown = checkout === plan.dir ? plan : bind(plan, checkout, false);
  if (gitDir === commonDir) return bind(shown, gitDir, writable);
  const shared = SHARED_DATA.map((name) => join(commonDir, name)).filter((dir) => entryAt(dir)?.isDirectory());
  const written = writable ? [gitDir, ...shared] : [];
  return written.reduce((next, dir) => bind(next, dir, true), bind(shown, commonDir, false));
}

/** A mount cannot cover a link, and binding through one would bring in whatever it leads to. */
function protect(plan: Plan, path: string): Plan {
  if (!entryAt(path)) return plan;
  const real = realPath(path);
  const isLink = real !== path || entryAt(path)?.isSymbolicLink();
  const next = isLink && writableMountOf(plan, path) ? warnOnce(plan, linkWarning(relative(plan.dir, path))) : plan;
  const stat = entryAt(real);
  if (!(stat?.isFile() || stat?.isDirectory()) || !writableMountOf(next, real)) return next;
  return contains(real, plan.dir) ? warnOnce(next, wholeWorkspaceWarning(real)) : bind(next, real, false);
}

/** A mount point cannot be renamed, but the folders above it can, so each writable one is made a mount point too. */
function bind(plan: Plan, path: string, writable: boolean): Plan {
  const present = plan.mounts.findLast((mount) => mount.target === path);
  if (present?.source === path && present.writable === writable) return plan;
  const parent = dirname(path);
  const pinned = parent !== path && writableMountOf(plan, parent) ? bind(plan, parent, true) : plan;
  return withMounts(pinned, { source: path, target: path, writable });
}

function warnOnce(plan: Plan, warning: string): Plan {
  return plan.warnings.includes(warning) ? plan : withWarnings(plan, warning);
}

function linkWarning(path: string): string {
  return `${path} is reached through a link, which the sandbox can replace. sandmux will tell you if it does.`;
}

function wholeWorkspaceWarning(path: string): string {
  return `${path} holds hooks or settings that the host runs, and cannot be read-only because the workspace is in it.`;
}

function disownedWarning(entry: string): string {
  return (
    `${entry} leads to a repository that does not lead back to it, so it is ignored. ` +
    'If you made it, run `git worktree repair` or `git config core.worktree "$PWD"` there.'
  );
}
