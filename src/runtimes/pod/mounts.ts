import * as fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import { Folder } from '../../base/folder.ts';
import { type Mount, mountAt } from '../../base/mounts.ts';
import { contains } from '../../base/paths.ts';
import { spawnSync } from '../../base/spawn.ts';
import { NEW_PACKED_REFS, SHARED_GIT_FOLDER } from '../../git/protection/private-git-folder.ts';
import { attempt } from '../linux/inside-view.ts';
import type { SandboxSpec } from '../runtime.ts';
import { podMounts, type PodShape, RUN_FOLDERS } from './layout.ts';
import { ORDERS, POD_HOME, RAM_HOME_DIR, SHOWN_DIR } from './paths.ts';
import { fixedPaths } from './scripts.ts';

// A running pod takes no new mount. So each mount of the plan must be one that the pod has, or is made up for with a link
// or a copy where that is as safe, or stops the start.

type Undo = () => void;

/** Clears away what an earlier start left in RAM, and has the run folder lead to the folders that the agent mounts. */
export function linkRunFolders({ runDir }: SandboxSpec, shape: PodShape): void {
  const folders = [SHOWN_DIR, ...Object.values(RUN_FOLDERS)];
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
  const orders = join(SHOWN_DIR, ORDERS);
  const kept = [...fixedPaths(podMounts(shape)), orders, dirname(orders)].map((path) => path.replace(/\/$/, ''));
  // Both programs are proof against a link that is put in a folder's place while they work.
  spawnSync('/bin/chmod', ['-R', 'u+rwX', ...folders]);
  spawnSync('/usr/bin/find', [
    ...folders,
    '-mindepth',
    '1',
    ...kept.flatMap((path) => ['!', '-path', path]),
    '-delete',
  ]);
  for (const [name, folder] of Object.entries(RUN_FOLDERS)) fs.symlinkSync(folder, join(runDir, name));
}

/** Gives the agent's container what the plan mounts. The result takes that back, once no process is left there. */
export function arrangeMounts(spec: SandboxSpec, shape: PodShape, warn: (text: string) => void): Undo {
  const pod = podMounts(shape);
  const undos: Undo[] = [];
  const undoAll = (): void => undos.splice(0).forEach((undo) => undo());
  const unprotected: string[] = [];
  try {
    for (const mount of new Map(spec.mounts.map((one) => [one.target, one])).values()) {
      const [source, present] = [throughRunFolders(mount.source, spec), placeOf(mount.target, pod)];
      if (present?.source === source && present.writable === mount.writable) continue;
      if (!present) throw cannotMount(mount);
      if (contains(SHOWN_DIR, present.source) && !mount.writable) undos.push(show(mount, present.source, spec));
      else if (contains(RUN_FOLDERS.git, dirname(present.source)) && !mount.writable) showGitFolder(present.source);
      else if (contains(POD_HOME, present.source) && contains(RAM_HOME_DIR, source))
        undos.push(...linkHome(relative(RAM_HOME_DIR, source)));
      else if (isProtectedProjectFile(mount, spec)) unprotected.push(relative(spec.dir, mount.target));
      else throw cannotMount(mount);
    }
    const exposed = spec.hidden.find((path) => placeOf(path, pod));
    if (exposed) throw new SandmuxError(`a pod cannot hide ${exposed}`, 'Run this session on another kind of site.');
  } catch (error) {
    undoAll();
    throw error;
  }
  if (unprotected.length > 0) {
    warn(`In a pod the agent can change ${unprotected.join(', ')}. Look for that in the diff before you merge.`);
  }
  return undoAll;
}

/** Where the supervisor has what the agent finds at that path. */
function placeOf(target: string, mounts: Mount[]): Mount | undefined {
  const mount = mountAt({ mounts, hidden: [] }, target);
  return mount && { ...mount, source: join(mount.source, relative(mount.target, target)) };
}

function throughRunFolders(path: string, { runDir }: SandboxSpec): string {
  const [name, folder] = Object.entries(RUN_FOLDERS).find(([name]) => contains(join(runDir, name), path)) ?? [];
  return name && folder ? join(folder, relative(join(runDir, name), path)) : path;
}

/** A folder of the session's own is moved, so that what the supervisor puts there later is seen too. */
function show({ source }: Mount, place: string, { runDir }: SandboxSpec): Undo {
  const remove = (): void => fs.rmSync(place, { recursive: true, force: true });
  fs.mkdirSync(dirname(place), { recursive: true });
  if (!contains(runDir, source)) {
    fs.cpSync(source, place, { recursive: true });
    return remove;
  }
  fs.renameSync(source, place);
  fs.symlinkSync(place, source);
  return () => {
    // The next hibernation makes a new folder where the link was.
    if (!fs.lstatSync(source, { throwIfNoEntry: false })?.isSymbolicLink()) return remove();
    fs.unlinkSync(source);
    fs.renameSync(place, source);
  };
}

/** Only the agent reads its private git folder, so a link that it could remove does no harm. A mount point stays. */
function showGitFolder(place: string): void {
  const real = join(SHARED_GIT_FOLDER, relative(RUN_FOLDERS.git, place));
  if (basename(place) === NEW_PACKED_REFS) return;
  attempt(() => {
    fs.rmdirSync(place);
    fs.symlinkSync(real, place);
  });
}

/**
 * For a part of the home that is in RAM and that the pod was not made with. Where the lasting home has files in such a
 * folder, the folder stays, and the session's own files are linked into it.
 */
function linkHome(path: string): Undo[] {
  const [home, ram, inRam] = [new Folder(POD_HOME), new Folder(RAM_HOME_DIR), join(RAM_HOME_DIR, path)];
  if (ram.readLink(path)) return [];
  if (home.list(path).length > 0) return ram.list(path).flatMap((name) => linkHome(join(path, name)));
  const stat = home.stat(path);
  // An empty one was made as the mount point. No process runs in the agent's container that could swap it now.
  if (stat?.isDirectory()) fs.rmdirSync(join(POD_HOME, path));
  else if (stat?.isFile() && stat.size > 0) home.moveAside(path);
  home.symlink(path, inRam);
  return [() => home.readLink(path) === inRam && home.unlink(path)];
}

/** Such as `.envrc`, or Husky's hooks. They are read-only for the user's own programs, and none of those runs in a pod. */
function isProtectedProjectFile({ source, target, writable }: Mount, { dir, runDir }: SandboxSpec): boolean {
  const isCover = contains(runDir, source) || (source === target && !writable);
  return isCover && contains(dir, dirname(target));
}

function cannotMount({ target, writable }: Mount): SandmuxError {
  return new SandmuxError(
    `the session needs ${target} ${writable ? 'writable' : 'read-only'}, and its pod was not made with that`,
    'If the settings have changed, restart the session, which then gets a new pod.',
  );
}
