import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OpenRepository } from './run.ts';
import { readSmallFile } from './small-file.ts';

export interface Head {
  /** Absent before the first commit. */
  commit?: string;
  /** Absent when detached. */
  branch?: string;
  /** The commit that is being merged in, while a merge is under way. */
  merging?: string;
}

export async function readHead(repository: OpenRepository): Promise<Head> {
  const [commit, ref] = await Promise.all([
    resolveCommit(repository, 'HEAD'),
    repository.git.ask(['symbolic-ref', '-q', 'HEAD']),
  ]);
  const merging = /^[0-9a-f]{40,64}$/m.exec(readSmallFile(join(repository.gitDir, 'MERGE_HEAD')) ?? '')?.[0];
  return { commit, branch: ref?.replace(/^refs\/heads\//, ''), merging };
}

/** The branch that is checked out, without starting git. A repository in the reftable format always gives the same. */
export function branchIn({ gitDir }: OpenRepository): string | undefined {
  return /^ref: refs\/heads\/(.+)/.exec(readSmallFile(join(gitDir, 'HEAD')) ?? '')?.[1];
}

/** The parents that a commit made now would have. */
export function parentsOf({ commit, merging }: Head): string[] {
  return [commit, merging].filter((parent) => parent !== undefined);
}

export function resolveCommit({ git }: OpenRepository, name: string): Promise<string | undefined> {
  return git.ask(['rev-parse', '-q', '--verify', `${name}^{commit}`]);
}

export function branchTip(repository: OpenRepository, branch: string): Promise<string | undefined> {
  return resolveCommit(repository, `refs/heads/${branch}`);
}

/** The checkout in which a branch is checked out. */
export async function checkoutOf({ git }: OpenRepository, branch: string): Promise<string | undefined> {
  const entries = (await git.text(['worktree', 'list', '--porcelain', '-z'])).split('\0\0');
  const fields = entries
    .map((entry) => entry.split('\0'))
    .find((entry) => entry.includes(`branch refs/heads/${branch}`));
  return fields?.[0]?.replace(/^worktree /, '');
}

/** Marks a merge as under way, or as over, in the way that git does. */
export function setMerging({ gitDir }: OpenRepository, commit: string | undefined): void {
  for (const name of ['MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE']) rmSync(join(gitDir, name), { force: true });
  if (commit) writeFileSync(join(gitDir, 'MERGE_HEAD'), `${commit}\n`, { flag: 'wx' });
}
