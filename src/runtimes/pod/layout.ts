import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import type { Mount } from '../../base/mounts.ts';
import { setupFolder } from '../../git/core/worktree.ts';
import { SHARED_GIT_FOLDER } from '../../git/protection/private-git-folder.ts';
import { siteFolders } from '../../git/transfer/site-folders.ts';
import { LASTING_HOME } from '../../home/plan.ts';
import { IMAGE_USER } from '../../image/name.ts';
import { POD_HOME, PROGRAM_DIR, RAM_DIR, RAM_HOME_DIR, SHOWN_DIR, SITE_DIR } from './paths.ts';

/** What a pod's mounts depend on. They cannot change while it runs, so the supervisor is told what they were made for. */
export interface PodShape {
  id: string;
  image: string;
  /** The session's folder, from the top of its worktree. */
  subfolder: string;
  writesWorkspace: boolean;
  writesGit: boolean;
  /** The folders of the home that are in RAM. */
  ramFolders: string[];
  /** Whether the pod has the rules that keep the agent off the network. */
  hasFirewall: boolean;
}

export interface PodMount extends Mount {
  isFile?: boolean;
}

/** The folders of a run folder that the agent writes. A mount outlasts a run folder, so these stand in for them. */
export const RUN_FOLDERS = { home: RAM_HOME_DIR, git: `${RAM_DIR}/git`, conversation: `${RAM_DIR}/conversation` };

export function shapeIn(env: Env): PodShape {
  if (!env.SANDMUX_POD) throw notInPod();
  return JSON.parse(env.SANDMUX_POD) as PodShape;
}

export function notInPod(): SandmuxError {
  return new SandmuxError('only a Kubernetes site has the runtime pod', 'Start the session with --on and its name.');
}

/** All that the agent's container sees of the supervisor's. Each source is a path in the supervisor's container. */
export function podMounts(shape: PodShape): PodMount[] {
  const { home } = IMAGE_USER;
  return [
    { source: SHOWN_DIR, target: '/run', writable: false },
    same(PROGRAM_DIR, false),
    { source: POD_HOME, target: home, writable: true },
    { source: POD_HOME, target: LASTING_HOME, writable: true },
    same(RAM_HOME_DIR, true),
    ...shape.ramFolders.map((path) => ({ source: join(RAM_HOME_DIR, path), target: join(home, path), writable: true })),
    { source: RUN_FOLDERS.conversation, target: '/run/sandmux-conversation', writable: true },
    ...workspaceMounts(shape),
    ...gitMounts(shape),
  ];
}

function workspaceMounts({ id, subfolder, writesWorkspace }: PodShape): PodMount[] {
  const { worktree } = siteFolders({ SANDMUX_SITE_DIR: SITE_DIR }, id);
  const dir = join(worktree, subfolder);
  return [
    ...(dir === worktree ? [] : [same(worktree, false)]),
    same(dir, writesWorkspace),
    readOnlyFile(join(worktree, '.git')),
    same(setupFolder(worktree), true),
  ];
}

/** As `pipeline/stages/repository.ts` plans them for a linked worktree. */
function gitMounts({ id, writesGit }: PodShape): PodMount[] {
  const { commonDir, gitDir } = siteFolders({ SANDMUX_SITE_DIR: SITE_DIR }, id);
  if (!writesGit) return [same(commonDir, false)];
  return [
    { source: RUN_FOLDERS.git, target: commonDir, writable: true },
    { source: commonDir, target: SHARED_GIT_FOLDER, writable: false },
    ...['objects', 'refs', 'logs', 'lfs'].map((name) => same(join(commonDir, name), true)),
    same(join(commonDir, 'objects/info'), false),
    same(gitDir, true),
    ...['commondir', 'gitdir'].map((name) => readOnlyFile(join(gitDir, name))),
  ];
}

function same(path: string, writable: boolean): PodMount {
  return { source: path, target: path, writable };
}

function readOnlyFile(path: string): PodMount {
  return { ...same(path, false), isFile: true };
}
