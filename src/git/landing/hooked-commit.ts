import { mkdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { contains, expandHome, realPath } from '../../base/paths.ts';
import { copiedInto } from '../checkpoints/copied-files.ts';
import { changedNames } from '../checkpoints/diff.ts';
import { draftIndex } from '../checkpoints/staging.ts';
import { isCarriedOver, type Store } from '../checkpoints/store.ts';
import { alternatesOf } from '../core/alternates.ts';
import { formatSetting } from '../core/config-file.ts';
import { parentsOf } from '../core/head.ts';
import type { Shown } from '../core/hooks.ts';
import { filteredAmong, settingOf } from '../core/open-repository.ts';
import { joinFields, type OpenRepository, readableName, type Setting } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import { PATTERN_FILES } from '../core/user-settings.ts';
import { SHARED_GIT_FOLDER } from '../protection/private-git-folder.ts';
import type { CommitDraft, OpenWork } from './commit.ts';

// A commit with hooks or filters is made inside a sandbox, in a throwaway git folder. The repository stays read-only
// there, and all that comes back is a tree and a message. The throwaway folder is mounted in the place of the real one,
// because hooks such as lint-staged unset GIT_DIR and look for `.git` themselves.

const BORROWED = ['info', 'shallow', 'git-crypt'];

/** Both scripts take the git folder, the checkout, and the hooks that must run. */
const PREAMBLE = `set -e
export GIT_DIR="$1" GIT_WORK_TREE="$2"
export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'lfs.storage=lfs'"
cd "$2"
shift 2
for hook; do
  test -x "$hook" && continue
  echo "The hook $hook cannot run: it leads to a file that is missing, or outside the sandbox. Mend it, or add that file to mounts." >&2
  exit 1
done`;

/** Prints the commit's id on a line, then a pack of what is new in it. */
export const COMMIT_SCRIPT = `${PREAMBLE}
git update-index --force-remove -z --stdin <"$GIT_DIR/removed"
git update-index --add --remove --replace -z --stdin <"$GIT_DIR/changed"
git commit -q --allow-empty -F "$GIT_DIR/message" >&2
git rev-parse HEAD
git pack-objects -q --revs --stdout <"$GIT_DIR/revisions"`;

/** Runs the hooks by themselves, and prints the message as they leave it. */
export const HOOK_SCRIPT = `${PREAMBLE}
for hook; do
  case $hook in
  *-msg) "$hook" "$GIT_DIR/message" ;;
  *) "$hook" ;;
  esac >&2
done
cat "$GIT_DIR/message"`;

/** What the throwaway git folder is to hold. */
export interface Draft extends Pick<OpenWork, 'head' | 'changed' | 'removed'> {
  message: string;
}

/** Whether a commit of these files would run a filter, or a hook that is defined in the configuration. */
export async function runsConfiguredPrograms(repository: OpenRepository, changed: string[]): Promise<boolean> {
  return (
    repository.settings.some(({ key }) => key.startsWith('hook.')) ||
    (await filteredAmong(repository, changed)).length > 0
  );
}

export function hooksFolder(repository: OpenRepository, env: Env): string {
  const configured = settingOf(repository, 'core.hookspath');
  if (!configured) return join(repository.commonDir, 'hooks');
  const folder = resolve(repository.checkout, expandHome(configured, env));
  return contains(repository.checkout, folder) ? folder : realPath(folder);
}

/** Fills the throwaway git folder. Returns what the sandbox must see of the real one, read-only. */
export async function prepareGitFolder(
  store: Store,
  dir: string,
  { head, changed, removed, message }: Draft,
  env: Env,
): Promise<Shown[]> {
  const { repository } = store;
  for (const name of ['objects/info', 'refs']) mkdirSync(join(dir, name), { recursive: true });
  for (const name of BORROWED) symlinkSync(join(SHARED_GIT_FOLDER, name), join(dir, name));
  const index = await draftIndex(store, 'writer', join(dir, 'index'));
  await index.text(['update-index', '--no-split-index']);
  const files = {
    HEAD: head.branch ? `ref: refs/heads/${head.branch}\n` : `${head.commit}\n`,
    ...(head.merging && { MERGE_HEAD: `${head.merging}\n` }),
    'objects/info/alternates': [join(SHARED_GIT_FOLDER, 'objects'), ...alternatesOf(repository.commonDir), ''].join(
      '\n',
    ),
    'packed-refs': await repository.git.bytes(['for-each-ref', '--format=%(objectname) %(refname)']),
    config: configOf(repository, env),
    message,
    changed: joinFields(changed),
    removed: joinFields(removed),
    revisions: ['HEAD\n', ...parentsOf(head).map((parent) => `^${parent}\n`)].join(''),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return [{ source: repository.commonDir, target: SHARED_GIT_FOLDER }, ...keepInPlace(repository, dir, env)];
}

/** Hooks and submodules find the checkout by relative paths, which would not hold behind a link. */
function keepInPlace(repository: OpenRepository, dir: string, env: Env): Shown[] {
  const { gitDir, commonDir } = repository;
  const hooks = hooksFolder(repository, env);
  const configured = contains(gitDir, hooks) ? relative(gitDir, hooks).split('/', 1) : [];
  return [...new Set(['hooks', 'modules', ...configured])].flatMap((name) => {
    const [path, place] = [join(gitDir, name), join(dir, name)];
    const stat = entryAt(path);
    if (entryAt(place)) return [];
    if (stat?.isDirectory()) {
      mkdirSync(place);
      return { source: path, target: path };
    }
    if (stat?.isSymbolicLink()) symlinkSync(readlinkSync(path), place);
    else if (gitDir !== commonDir) symlinkSync(join(commonDir, name), place);
    return [];
  });
}

/** Takes in what the script printed, which is as untrusted as anything else from a sandbox. */
export async function receiveCommit(store: Store, work: OpenWork, output: Buffer): Promise<CommitDraft> {
  const id = /^[0-9a-f]{40,64}(?=\n)/.exec(output.toString('latin1', 0, 65))?.[0];
  if (!id)
    throw new SandmuxError('the sandbox gave back no commit', 'Check that git works there, with `sandmux shell`.');
  await store.writer.text(['unpack-objects', '-q', '--strict'], output.subarray(id.length + 1));
  const commit = await store.writer.bytes(['cat-file', 'commit', id]);
  const tree = await store.writer.text(['rev-parse', `${id}^{tree}`]);
  const added = await changedNames(store, { from: work.tree, to: tree }, '--diff-filter=A');
  const copied = copiedInto(store);
  const copy = added.find((name) => copied.has(name));
  if (copy) {
    throw new SandmuxError(
      `a commit hook staged ${readableName(copy)}, which was copied from your checkout`,
      'Nothing was committed. Add it to .gitignore, then try again.',
    );
  }
  const byHooks = (await changedNames(store, { from: work.tree, to: tree })).map(readableName);
  const stray = store.scope === '.' ? undefined : byHooks.find((path) => !path.startsWith(`${store.scope}/`));
  if (stray) throw new SandmuxError(`a commit hook staged ${stray}, outside the workspace`, 'Nothing was committed.');
  return { tree, message: commit.subarray(commit.indexOf('\n\n') + 2) };
}

function configOf(repository: OpenRepository, env: Env): string {
  const isOwn = ({ scope, key }: Setting): boolean =>
    ['local', 'worktree'].includes(scope) && !/^(include|extensions\.(?!objectformat)|core\.worktree$)/.test(key);
  // The sandbox's home has the user's files of patterns, in git's usual place.
  const kept = repository.settings.filter(
    (setting) =>
      isOwn(setting) ||
      (isCarriedOver(setting) && !(setting.key in PATTERN_FILES)) ||
      /^(filter|hook)\./.test(setting.key),
  );
  const overrides = {
    'core.bare': 'false',
    'core.hooksPath': hooksFolder(repository, env),
    'core.splitIndex': 'false',
    'commit.gpgSign': 'false',
    'gc.auto': '0',
    'maintenance.auto': 'false',
  };
  const pairs = [...kept.map(({ key, value }) => [key, value] as const), ...Object.entries(overrides)];
  return pairs.map(([key, value]) => formatSetting(key, value)).join('');
}
