import { basename, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { realPath, userHome } from '../../base/paths.ts';

/** The project's folder where each session has a place of its own, as in a pod. */
export const ONLY_PROJECT = 'project';

/** Where a session's files are at a site. */
export interface SiteFolders {
  /** All that the site has of the project. It goes with the project's last session. */
  project: string;
  /** Stands for the laptop's checkout. Its only files are those of `copy_files`. */
  origin: string;
  /** The repository. */
  commonDir: string;
  worktree: string;
  /** git's folder for that worktree. */
  gitDir: string;
}

export function siteFolders(env: Env, id: string, name = ONLY_PROJECT): SiteFolders {
  const project = join(projectsFolder(env), name);
  const origin = join(project, name);
  const commonDir = join(origin, '.git');
  return { project, origin, commonDir, worktree: join(project, 'trees', id), gitDir: join(commonDir, 'worktrees', id) };
}

/** Web servers, test runners and globs pass over a path with a folder that starts with a dot, such as `.local`. */
export function projectsFolder(env: Env): string {
  const site = env.SANDMUX_SITE_DIR ?? '';
  return site.includes('/.') ? join(realPath(userHome(env)), 'sandmux-sites', basename(site)) : join(site, 'work');
}
