// What a worktree needs beside its own repository: the files of `copy_files`, and those of its submodules. Both travel
// as git objects, so that a site gets each file once. There they lie where they do on the laptop, and the worktree is
// filled as any other is.
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SUBMODULE } from '../checkpoints/diff.ts';
import { addFiles } from '../checkpoints/staging.ts';
import type { Store } from '../checkpoints/store.ts';
import { resolveCommit } from '../core/head.ts';
import { openRepository } from '../core/open-repository.ts';
import { findProject } from '../core/project.ts';
import { Git, joinFields, type OpenRepository, pathOf } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { findFilesToCopy } from '../worktrees/copy-files.ts';
import { kilobytesOf } from './packs.ts';
import type { SiteFolders } from './site-folders.ts';

/** The tree of the copies, or the commit of the submodule at a path. */
export interface Extra {
  root: string;
  submodule?: string;
}

export interface ExtraSource extends Extra {
  /** Gives git with all its objects, which may take a while. */
  open(): Promise<Git>;
  /** A rough figure. */
  kilobytes(): Promise<number>;
}

/** Nothing is written outside `scratch`, since the copies often hold secrets. */
export async function copiesToSend(store: Store, patterns: string[], scratch: string): Promise<ExtraSource[]> {
  const { names } = await findFilesToCopy(store.repository, patterns, { folders: false });
  if (names.length === 0) return [];
  const objects = join(scratch, 'copies');
  mkdirSync(objects);
  const withIndex = (name: string): Git =>
    store.exact.with({
      env: { GIT_OBJECT_DIRECTORY: objects, GIT_INDEX_FILE: join(scratch, name) },
      config: [['core.looseCompression', '0']],
    });
  const git = withIndex('index');
  await git.text(['update-index', '--add', '--remove', '--info-only', '-z', '--stdin'], joinFields(names));
  const open = async (): Promise<Git> => (await addFiles(withIndex('written'), names), git);
  const sizeOf = (name: string): number => entryAt(pathOf(store.repository.checkout, name))?.size ?? 0;
  const kilobytes = async (): Promise<number> => names.reduce((sum, name) => sum + sizeOf(name), 0) / 1024;
  return [{ root: await git.text(['write-tree', '--missing-ok']), open, kilobytes }];
}

/** Those of a commit's submodules, and of theirs, that the user has checked out with the commit in question. */
export async function submodulesToSend(
  { git, checkout }: OpenRepository,
  commit: string,
  env: Env,
  above = '',
): Promise<ExtraSource[]> {
  const found: ExtraSource[] = [];
  for (const entry of (await git.text(['ls-tree', '-r', '-z', commit])).split('\0')) {
    const [, root, path] = (entry.startsWith(SUBMODULE) && /^\S+ \S+ (\S+)\t(.*)/s.exec(entry)) || [];
    const { repository } = path ? findProject(join(checkout, path)) : {};
    if (!root || !path || repository?.checkout !== join(checkout, path)) continue;
    const inner = await openRepository(repository, env);
    if (!(await resolveCommit(inner, root))) continue;
    const submodule = join(above, path);
    found.push(
      { root, submodule, open: async () => inner.git, kilobytes: () => kilobytesOf(inner.git) },
      ...(await submodulesToSend(inner, root, env, submodule)),
    );
  }
  return found;
}

/** The ids of all that an extra is made of. */
export async function objectsOf(git: Git, { root }: Extra): Promise<string[]> {
  return (await git.text(['rev-list', '--objects', '--no-walk', '--no-object-names', root])).split('\n');
}

/** At a site: the repository that holds an extra's objects. No sandbox sees it. */
export async function openExtra(
  { project, origin }: SiteFolders,
  { root, submodule }: Extra,
  env: Env,
): Promise<{ git: Git; gitDir: string }> {
  const checkout = join(origin, submodule ?? '');
  const gitDir = submodule ? join(checkout, '.git') : join(project, 'copies.git');
  mkdirSync(checkout, { recursive: true });
  const git = Git.in(checkout, env).with({ env: { GIT_DIR: gitDir, GIT_WORK_TREE: checkout } });
  if (!entryAt(join(gitDir, 'HEAD'))) {
    await initRepository(git, root);
    mkdirSync(join(gitDir, 'info'), { recursive: true });
    if (!submodule) appendFileSync(join(gitDir, 'info/attributes'), '* -text -eol -filter -ident\n');
  }
  return { git, gitDir };
}

/** `sample` is the id of any object that it is to hold. */
export async function initRepository(git: Git, sample: string): Promise<void> {
  const format = `--object-format=${sample.length === 64 ? 'sha256' : 'sha1'}`;
  // No branch of the laptop's may count as checked out.
  await git.text(['init', '-q', '--template=', format, '--initial-branch=sandmux-unused']);
}

/** At a site: makes what the patterns match the same as on the laptop. Another profile's copies stay. */
export async function placeCopies(
  folders: SiteFolders,
  origin: OpenRepository,
  { patterns, root }: { patterns: string[]; root?: string },
  env: Env,
): Promise<void> {
  const git = root === undefined ? undefined : (await openExtra(folders, { root }, env)).git;
  await git?.text(['read-tree', '--reset', root ?? '']);
  const wanted = new Set(await git?.fields(['ls-files', '-z']));
  const { names } = await findFilesToCopy(origin, patterns, { folders: false });
  for (const name of names) if (!wanted.has(name)) rmSync(pathOf(origin.checkout, name), { force: true });
  await git?.text(['checkout-index', '-a', '-f', '-u']);
}
