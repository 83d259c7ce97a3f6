import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../base/env.ts';
import { errorCode, SandmuxError } from '../base/errors.ts';
import { ensureRuntimeDir, runDirsOf } from '../base/paths.ts';
import { identify, isAlive } from '../base/process-identity.ts';
import type { RuntimeName } from '../config/settings.ts';

// Beside each run folder is a link, `ID.owner`, whose text names the process that must clear it away. A link is made
// in one step or not at all, so it also keeps a session from being started twice.

const OWNER = '.owner';

interface RunDir {
  runDir: string;
  runtime: RuntimeName;
}

/** Makes the session's run folder, owned by this process. */
export function claimRunDir(env: Env, { runDir, runtime }: RunDir): void {
  ensureRuntimeDir(env);
  mkdirSync(dirname(runDir), { recursive: true, mode: 0o700 });
  try {
    symlinkSync(ownerText(runtime), runDir + OWNER);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
    throw new SandmuxError('that session is being started already', 'See `sandmux list` in a moment.');
  }
  mkdirSync(runDir, { mode: 0o700 });
}

/** What a supervisor starts from. Removing it is the one step that settles a race between a take-over and a sweep. */
export function handoverFile(runDir: string): string {
  return join(runDir, 'handover.json');
}

/** Makes this process the owner in place of the one that claimed the folder. It throws if a sweep came first. */
export function takeOverRunDir(dir: RunDir): void {
  giveRunDir(dir, process.pid);
  unlinkSync(handoverFile(dir.runDir));
}

export function giveRunDir({ runDir, runtime }: RunDir, pid: number): void {
  const fresh = join(runDir, `owner-${process.pid}`);
  symlinkSync(ownerText(runtime, pid), fresh);
  renameSync(fresh, runDir + OWNER);
}

/** Keeps any supervisor from still taking the folder over, and says whether it is abandoned for good. */
export function claimAbandonedRunDir(runDir: string): boolean {
  rmSync(handoverFile(runDir), { force: true });
  const owner = ownerOf(runDir);
  return owner !== undefined && !isAlive(owner);
}

export function releaseRunDir(runDir: string): void {
  rmSync(runDir, { recursive: true, force: true, maxRetries: 3 });
  rmSync(runDir + OWNER, { force: true });
}

/** The run folders whose owner has died. */
export function abandonedRunDirs(env: Env): RunDir[] {
  const parent = runDirsOf(env);
  if (!existsSync(parent)) return [];
  ensureRuntimeDir(env);
  return readdirSync(parent)
    .filter((name) => name.endsWith(OWNER))
    .flatMap((name) => {
      const runDir = join(parent, name.slice(0, -OWNER.length));
      const owner = ownerOf(runDir);
      return owner && !isAlive(owner) ? [{ runDir, runtime: owner.runtime }] : [];
    });
}

export function ownerOf(runDir: string): { pid: number; started: string; runtime: RuntimeName } | undefined {
  try {
    const [pid, started = '', runtime] = readlinkSync(runDir + OWNER).split(' ');
    return { pid: Number(pid), started, runtime: runtime as RuntimeName };
  } catch {
    return undefined;
  }
}

function ownerText(runtime: RuntimeName, pid = process.pid): string {
  const { started } = identify(pid);
  return `${pid} ${started} ${runtime}`;
}
