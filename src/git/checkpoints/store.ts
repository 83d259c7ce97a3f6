import { randomUUID } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { object, string, type ZodMiniType } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { errorCode } from '../../base/errors.ts';
import { readIfExists, writeAtomic } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { dataDir } from '../../base/paths.ts';
import { refuse, StoredFormat } from '../../base/stored.ts';
import { lfsFilter } from '../core/filters.ts';
import { subfolders } from '../core/git-folders.ts';
import { openRepository, settingOf } from '../core/open-repository.ts';
import type { Repository } from '../core/project.ts';
import { type ConfigPair, Git, type OpenRepository, type Setting } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import type { Worktree } from '../core/worktree.ts';
import { contentDir } from './content.ts';

/**
 * A session's own git folders, outside the project and out of any sandbox's reach. They borrow the repository's objects
 * but not its configuration, so no filter, diff driver or merge driver exists for an attribute to name.
 */
export interface Store {
  dir: string;
  repository: OpenRepository;
  worktree?: Worktree;
  /** The workspace, as a path from the top of the checkout. */
  scope: string;
  /** Takes files byte for byte, whatever their attributes. */
  exact: Git;
  /** Like `exact`, but blind to the repository's objects, so that all it writes is the store's own. */
  own: Git;
  /** Like `own`, but it writes nothing that the repository has. */
  borrower: Git;
  /** Takes files as a commit would, with their line ends converted. */
  normal: Git;
  /** Like `normal`, but its objects go into the user's repository. */
  writer: Git;
}

interface StoreOwner {
  id: string;
  dir: string;
  worktree?: Worktree;
}

const identityNote = storeNote('repository', () => string());
/** A random text for each request to tidy the store, and empty when the last has been met. */
export const untidyNote = storeNote('untidy', () => string());
/** Links to the repository's files of the same name. */
const LINKS = [
  'exact/info/exclude',
  'exact/shallow',
  'normal/info/exclude',
  'normal/shallow',
  'normal/info/attributes',
];
const EXACT_ATTRIBUTES = '* -text -crlf !eol -filter -ident !working-tree-encoding !diff\n';
const EXACT_SETTINGS: ConfigPair[] = [
  ['core.autocrlf', 'false'],
  ['core.fileMode', 'true'],
];
const HARMLESS =
  /^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile|attributesfile|sharedrepository)|(user|author|committer)\.\w+|gpg\.format|i18n\.commitencoding)$/;

export function storeDir(env: Env, id: string): string {
  return join(dataDir(env), 'checkpoints', id);
}

export async function openStore(owner: StoreOwner, found: Repository, env: Env): Promise<Store> {
  const repository = await openRepository(found, env);
  const dir = storeDir(env, owner.id);
  if (!entryAt(dir)) createStore(dir, repository);
  linkStore(dir, found.commonDir);
  const view = (name: string, objects: string): Git =>
    Git.in(found.checkout, env).with({
      env: {
        GIT_DIR: join(dir, name),
        GIT_WORK_TREE: found.checkout,
        GIT_OBJECT_DIRECTORY: objects,
        GIT_CONFIG_GLOBAL: '/dev/null',
        GIT_CONFIG_NOSYSTEM: '1',
      },
      config: repository.settings.filter(isCarriedOver).map(({ key, value }): ConfigPair => [key, value]),
    });
  const contentView = (alternate: string): Git =>
    view('exact', contentDir(dir)).with({
      env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(dir, alternate)) },
      config: EXACT_SETTINGS,
    });
  return {
    dir,
    repository,
    worktree: owner.worktree,
    scope: relative(found.checkout, owner.dir) || '.',
    exact: view('exact', join(dir, 'objects')).with({ config: EXACT_SETTINGS }),
    own: contentView('own'),
    borrower: contentView('objects'),
    normal: view('normal', join(dir, 'objects')).with(lfsFilter(repository)),
    writer: view('normal', join(found.commonDir, 'objects')).with(lfsFilter(repository)),
  };
}

/** The supervisor and the commands take turns with a session's checkpoints. */
export function withStoreLock<T>(store: Store, work: (assertHeld: () => void) => Promise<T>): Promise<T> {
  return withLock(join(store.dir, 'checkpoints'), work);
}

export function requestTidying({ dir }: Store): void {
  untidyNote.write(dir, randomUUID());
}

/** The folders of the other stores of the same repository. One whose notes cannot be read is passed over. */
export function otherStoresOf({ dir }: Store, test: (other: string) => boolean = () => true): string[] {
  const identity = identityNote.read(dir);
  return subfolders(dirname(dir)).filter((other) => {
    try {
      return other !== dir && identityNote.read(other) === identity && test(other);
    } catch {
      return false;
    }
  });
}

/** Held from a merge's first step to its last. */
export function mergeLock(dir: string): string {
  return join(dir, 'merge');
}

export async function withScratch<T>(store: Store, work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(store.dir, 'scratch-'));
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** Lends a copy of the git folder of `normal` and `writer`, for work that needs refs. */
export function withGitFolder<T>(store: Store, work: (gitDir: string) => Promise<T>): Promise<T> {
  return withScratch(store, (scratch) => {
    cpSync(join(store.dir, 'normal'), scratch, { recursive: true, verbatimSymlinks: true });
    return work(scratch);
  });
}

interface StoreNote<T> {
  read(dir: string, name?: string): T | undefined;
  write(dir: string, value: T, name?: string): void;
}

/**
 * Declares a value that a store keeps in `NAME.json`. A write does not wait for the disk, which would hold up a
 * supervisor's keys. Nor does git, for the objects it names.
 */
export function storeNote<T>(usualName: string, schema: () => ZodMiniType<T>): StoreNote<T> {
  const format = new StoredFormat<{ value: T }>(() => object({ value: schema() }) as ZodMiniType<{ value: T }>);
  return {
    read: (dir, name = usualName) =>
      format.read(join(dir, `${name}.json`), (file) =>
        refuse(file, `remove ${dir} to go on without this session's checkpoints`),
      )?.value,
    write: (dir, value, name = usualName) => format.write(join(dir, `${name}.json`), { value }),
  };
}

/** A signing program counts only from the user's own configuration, which no sandbox can have written. */
export function isCarriedOver({ key, scope }: Setting): boolean {
  return HARMLESS.test(key) || (key.startsWith('gpg.') && ['system', 'global'].includes(scope));
}

/** Whether this is the git folder that the store was last opened with, wherever it has been moved on its disk. */
export function isStoreOf(dir: string, commonDir: string): boolean {
  return identityNote.read(dir) === identityOf(commonDir);
}

/** A freed inode's number is soon used again, so the time of birth goes with it. */
function identityOf(path: string): string {
  const { ino, birthtimeMs } = statSync(path);
  return `${ino}:${birthtimeMs}`;
}

/** Points the store at the repository, unless it does already. The list of alternates comes last, and so says that. */
function linkStore(dir: string, commonDir: string): void {
  const file = join(dir, 'objects/info/alternates');
  const alternates = `../content\n../own\n${join(commonDir, 'objects')}\n`;
  if (readIfExists(file)?.toString() === alternates) return;
  for (const folder of [join(dir, 'own'), join(contentDir(dir), 'pack')]) mkdirSync(folder, { recursive: true });
  for (const link of LINKS) {
    const draft = join(dir, `${link}.${randomUUID()}`);
    symlinkSync(join(commonDir, link.replace(/^\w+\//, '')), draft);
    renameSync(draft, join(dir, link));
  }
  identityNote.write(dir, identityOf(commonDir));
  writeAtomic(file, alternates, { durable: false });
}

function createStore(dir: string, repository: OpenRepository): void {
  mkdirSync(dirname(dir), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${dir}.draft-`);
  const format = settingOf(repository, 'extensions.objectformat') === 'sha256' ? 'sha256' : 'sha1';
  const config = `[core]\nrepositoryformatversion = 1\nsplitIndex = false\n[extensions]\nobjectformat = ${format}\n`;
  mkdirSync(join(draft, 'objects/info'), { recursive: true });
  for (const view of ['exact', 'normal'].map((name) => join(draft, name))) {
    for (const name of ['refs', 'info']) mkdirSync(join(view, name), { recursive: true });
    writeFileSync(join(view, 'HEAD'), 'ref: refs/heads/unused\n');
    writeFileSync(join(view, 'config'), config);
  }
  writeFileSync(join(draft, 'exact/info/attributes'), EXACT_ATTRIBUTES);
  try {
    renameSync(draft, dir);
  } catch (error) {
    if (errorCode(error) !== 'ENOTEMPTY') throw error;
    void rm(draft, { recursive: true });
  }
}
