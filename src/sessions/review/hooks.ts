import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import type { Mount } from '../../base/mounts.ts';
import { contains, realPath } from '../../base/paths.ts';
import { type Store, withScratch } from '../../git/checkpoints/store.ts';
import { scriptsFolder } from '../../git/core/config-paths.ts';
import { entriesOf } from '../../git/core/git-folders.ts';
import { dependencyFolders, findHookFiles, hooksIn, isIdleStub, type Shown } from '../../git/core/hooks.ts';
import { settingOf } from '../../git/core/open-repository.ts';
import { entryAt } from '../../git/core/small-file.ts';
import { setupFolder } from '../../git/core/worktree.ts';
import { type Draft, hooksFolder, prepareGitFolder } from '../../git/landing/hooked-commit.ts';
import type { Session } from '../../records/session.ts';
import { TRAITS } from '../../runtimes/traits.ts';
import { runInSandbox, tailOf } from './in-sandbox.ts';
import { settingsOf } from './open.ts';

export interface Hooks {
  /** The hooks that must run, by their paths in the sandbox. */
  files: string[];
  /** Folders of the checkout that the worktree was made from, for the places where it has nothing. */
  borrowed: Shown[];
  warnings: string[];
}

interface HookJob {
  hooks: Hooks;
  script: string;
  draft: Draft;
  /** Ends the hooks. */
  signal?: AbortSignal;
}

interface HookOutcome {
  /** The throwaway git folder, as the sandbox left it. */
  gitDir: string;
  /** What the script printed. */
  result: Buffer;
  warnings: string[];
}

export class HookError extends SandmuxError {
  constructor(
    name: string,
    readonly output: string,
  ) {
    super(`the commit of ${name} was refused in its sandbox, and nothing was committed`, tailOf(output, 40));
  }
}

/** What hook managers say, before they let the commit through, when their own program is missing. */
const GAVE_UP = /^.*can't find (lefthook|husky|yorkie|node|npm|npx|yarn|pnpm)\b.*$/im;
const NOT_FOUND = /^.*: (command )?not found\b.*$/m;

export function findHooks({ repository, worktree }: Store, wanted: string[], env: Env): Hooks {
  const folder = hooksFolder(repository, env);
  const inOrigin = (path: string): string => join(worktree?.origin ?? '', relative(repository.checkout, path));
  const isBelowTop = (path: string): boolean => path !== repository.checkout && contains(repository.checkout, path);
  const borrowed = (worktree ? [scriptsFolder(folder), folder, join(folder, '_')] : [])
    .filter(isBelowTop)
    .map((target) => ({ source: inOrigin(target), target }))
    .filter(canBorrow)
    .slice(0, 1);
  const actual = borrowed.some(({ target }) => contains(target, folder)) ? inOrigin(folder) : folder;
  const names = hooksIn(actual).filter((name) => wanted.includes(name) && !isIdleStub(join(actual, name)));
  const switchedOff = names.filter((name) => ((entryAt(realPath(join(actual, name)))?.mode ?? 0o100) & 0o111) === 0);
  const isMissing = settingOf(repository, 'core.hookspath') && !entryAt(realPath(actual));
  return {
    files: names.filter((name) => !switchedOff.includes(name)).map((name) => join(folder, name)),
    borrowed,
    warnings: [
      ...switchedOff.map((name) => `the ${name} hook did not run, because it is not executable`),
      ...(isMissing ? [`no hook ran: core.hooksPath names ${folder}, which does not exist`] : []),
    ],
  };
}

/** Runs a script of `hooked-commit.ts` in a sandbox on the store's checkout. It throws if a hook refuses or cannot run. */
export function runHooks<T>(
  session: Session,
  env: Env,
  store: Store,
  { hooks, script, draft, signal }: HookJob,
  receive: (outcome: HookOutcome) => T | Promise<T>,
): Promise<T> {
  return withScratch(store, async (scratch) => {
    const { gitDir, checkout } = store.repository;
    const throwaway = realPath(scratch);
    const real = await prepareGitFolder(store, throwaway, draft, env);
    const result: Buffer[] = [];
    const { exitCode, output } = await withHookMounts(session, env, store, hooks, (mounts) =>
      runInSandbox(session, env, {
        argv: ['sh', '-c', script, 'commit', gitDir, checkout, ...hooks.files],
        worktree: store.worktree,
        signal,
        replacement: { source: throwaway, target: gitDir, writable: true },
        mounts: [...real.map((mount) => ({ ...mount, writable: false })), ...mounts],
        onResult: (data) => result.push(data),
      }),
    );
    signal?.throwIfAborted();
    if (exitCode !== 0) throw new HookError(session.name, output);
    const text = stripVTControlCharacters(output);
    const [gaveUp, missing] = [GAVE_UP, NOT_FOUND].map((sign) => sign.exec(text)?.[0].trim());
    if (gaveUp)
      throw new HookError(session.name, `A hook could not run: ${gaveUp}\nInstall it in the project, then try again.`);
    const warnings = missing ? [`a hook went on without one of its programs: ${missing}`] : [];
    return receive({ gitDir: throwaway, result: Buffer.concat(result), warnings });
  });
}

/**
 * Does the work with the mounts that the hooks need: their own files, and the packages that are installed in the
 * checkout that a worktree was made from, unless its `setup` is about to install its own.
 */
async function withHookMounts<T>(
  session: Session,
  env: Env,
  { repository, worktree }: Store,
  hooks: Hooks,
  work: (mounts: Mount[]) => Promise<T>,
): Promise<T> {
  const installs = worktree && settingsOf(session, env).setup && !entryAt(join(setupFolder(worktree.path), 'done'));
  const origin = worktree?.origin ?? repository.checkout;
  const installed = worktree && hooks.files.length > 0 ? dependencyFolders(origin) : [];
  const packages = installed.map((source) => ({ source, target: join(repository.checkout, relative(origin, source)) }));
  const borrowed = [...hooks.borrowed, ...(installs ? [] : packages.filter(canBorrow))];
  // Hook managers and virtual environments name their programs by full paths, which lead into that checkout.
  const inPlace = installed.map((source) => ({ source, target: source }));
  // The runtime in the record of a session at a site is not the one that runs its hooks here.
  const hasHostPrograms = session.site !== undefined || TRAITS[session.runtime].hasHostPrograms;
  const sandbox = { project: [session.project, origin], hasHostPrograms };
  const shown = [...findHookFiles(repository, sandbox, env).shown, ...inPlace, ...borrowed];
  const mountPoints = borrowed.map(({ target }) => target).filter((target) => !entryAt(target));
  for (const dir of mountPoints) mkdirSync(dir, { recursive: true });
  try {
    return await work(shown.map((mount) => ({ ...mount, writable: false })));
  } finally {
    for (const dir of mountPoints) if (entryAt(dir)?.isDirectory() && entriesOf(dir).length === 0) rmdirSync(dir);
  }
}

/** A link on either side may be a sandbox's, and could lead anywhere. */
function canBorrow({ source, target }: Shown): boolean {
  const isFree = entryAt(target) ? entryAt(target)?.isDirectory() : entryAt(dirname(target))?.isDirectory();
  return (
    Boolean(isFree) &&
    [source, target].every((path) => realPath(path) === path) &&
    entriesOf(source).length > 0 &&
    entriesOf(target).length === 0
  );
}
