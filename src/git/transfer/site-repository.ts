// A site's repository of one project. Each ref that the laptop has set has a twin below `refs/sandmux`, which tells the
// laptop what it need not send, and tells its commits from those that exist only here.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { writeAtomic } from '../../base/files.ts';
import { branchTip, checkoutOf } from '../core/head.ts';
import { openRepository, settingOf } from '../core/open-repository.ts';
import { Git, type OpenRepository } from '../core/run.ts';
import { readSmallFile } from '../core/small-file.ts';
import { writeWorktreeNote } from '../core/worktree-note.ts';
import { rememberFolderOf } from '../worktrees/place.ts';
import { initRepository } from './extras.ts';
import type { SiteFolders } from './site-folders.ts';

/** The laptop's files in `.git` that decide what git takes of a worktree, by their paths there. */
export type GitFiles = Partial<Record<'info/exclude' | 'info/attributes' | 'shallow', string>>;

const LFS_SETTING = 'filter.lfs.sandmux';

export function openSiteRepository({ origin, commonDir }: SiteFolders, env: Env): Promise<OpenRepository> {
  return openRepository({ checkout: origin, gitDir: commonDir, commonDir }, env);
}

export async function makeSiteRepository(folders: SiteFolders, sample: string, env: Env): Promise<OpenRepository> {
  const { project, origin, commonDir, worktree } = folders;
  mkdirSync(project, { recursive: true, mode: 0o700 });
  for (const dir of [origin, worktree]) mkdirSync(dir, { recursive: true });
  if (!readSmallFile(join(commonDir, 'HEAD'))) await initRepository(Git.in(origin, env), sample);
  for (const name of ['hooks', 'logs']) mkdirSync(join(commonDir, name), { recursive: true });
  return openSiteRepository(folders, env);
}

export function writeGitFiles({ commonDir }: SiteFolders, { shallow = '', ...rules }: GitFiles): void {
  for (const [name, text] of Object.entries(rules)) writeAtomic(join(commonDir, name), text, { durable: false });
  const known = new Set(readSmallFile(join(commonDir, 'shallow'))?.split('\n'));
  const ends = shallow.split('\n').filter((commit) => commit && !known.has(commit));
  if (ends.length > 0) appendFileSync(join(commonDir, 'shallow'), `${ends.join('\n')}\n`);
}

/** Any setting of that filter turns sandmux's own on. This one leaves a sandbox's git with the user's settings. */
export async function enableLfs(repository: OpenRepository): Promise<void> {
  mkdirSync(join(repository.commonDir, 'lfs'), { recursive: true });
  if (!settingOf(repository, LFS_SETTING)) await repository.git.text(['config', LFS_SETTING, 'true']);
}

/** The object of each ref below a prefix, by the ref's full name. */
export async function refsBelow(git: Git, ...prefixes: string[]): Promise<Map<string, string>> {
  const lines = await git.text(['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  return new Map(lines ? lines.split('\n').map((line) => line.split(' ') as [string, string]) : []);
}

export async function setRefs(git: Git, refs: [name: string, id: string][]): Promise<void> {
  await git.text(['update-ref', '--no-deref', '--stdin'], refs.map((ref) => `update ${ref.join(' ')}\n`).join(''));
}

/** Sets a branch to the laptop's commit, unless it is checked out or has commits of an agent's. Returns whether it did. */
export async function followBranch(repository: OpenRepository, branch: string, commit: string): Promise<boolean> {
  const { git } = repository;
  const tip = await branchTip(repository, branch);
  const isInUse = tip && tip !== commit && ((await checkoutOf(repository, branch)) || (await isOnlyHere(git, tip)));
  // A name would get in the way of a later branch that has it as a folder.
  const twin = `refs/sandmux/branches/${Buffer.from(branch).toString('hex').slice(0, 200)}`;
  await setRefs(git, [[twin, commit], ...(isInUse ? [] : [[`refs/heads/${branch}`, commit] as [string, string]])]);
  return !isInUse;
}

/** The branches, tags and stash with commits that the laptop is not known to have. */
export async function refsOnlyHere({ git }: OpenRepository): Promise<string[]> {
  const args = ['rev-list', '--branches', '--tags', '--glob=refs/stas[h]', '--not', '--glob=refs/sandmux'];
  const commits = new Set((await git.text(args)).split('\n'));
  const format = '--format=%(refname:short) %(objectname) %(*objectname)';
  const lines = await git.text(['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/stash']);
  const refs = lines.split('\n').map((line) => line.split(' '));
  return refs.filter(([, ...ids]) => ids.some((id) => id && commits.has(id))).map(([name = '']) => name);
}

/**
 * What `git worktree add --no-checkout` does. A pod has these folders and files mounted before the project arrives, so
 * they are written in place.
 */
export async function addSiteWorktree(
  folders: SiteFolders,
  repository: OpenRepository,
  { branch, commit }: { branch: string; commit: string },
  env: Env,
): Promise<void> {
  const { worktree, gitDir, origin } = folders;
  const holder = await checkoutOf(repository, branch);
  if ((holder && holder !== worktree) || !(await followBranch(repository, branch, commit))) {
    throw new SandmuxError(`the site has other work on a branch named ${branch}`, 'Name another branch.');
  }
  rememberFolderOf(worktree, env);
  mkdirSync(gitDir, { recursive: true });
  writeWorktreeNote(worktree, { finished: false, origin, copied: {} });
  writeFileSync(join(gitDir, 'commondir'), '../..\n');
  writeFileSync(join(gitDir, 'gitdir'), `${join(worktree, '.git')}\n`);
  writeFileSync(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`);
  writeFileSync(join(worktree, '.git'), `gitdir: ${gitDir}\n`);
}

async function isOnlyHere(git: Git, commit: string): Promise<boolean> {
  return (await git.text(['rev-list', '-n1', commit, '--not', '--glob=refs/sandmux'])) !== '';
}
