import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { expandHome } from '../base/paths.ts';
import type { CommitDraft, OpenWork } from './commit.ts';
import { copiedInto } from './copied-files.ts';
import { changedNames } from './diff.ts';
import { parentsOf } from './head.ts';
import { filteredAmong, settingOf, type OpenRepository, type Setting } from './open-repository.ts';
import { joinFields, readableName } from './run.ts';
import { entryAt } from './small-file.ts';
import { draftIndex } from './staging.ts';
import { isCarriedOver, type Store } from './store.ts';

// A commit with hooks or filters is made inside a sandbox, in a throwaway git folder. The repository stays read-only
// there, and all that comes back is a tree and a message.

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
const BORROWED = ['hooks', 'info', 'shallow', 'modules', 'lfs', 'git-crypt'];

/** Takes the git folder and the checkout. Prints the commit's id on a line, then a pack of what is new in it. */
export const COMMIT_SCRIPT = `set -e
export GIT_DIR="$1" GIT_WORK_TREE="$2"
cd "$2"
git update-index --force-remove -z --stdin <"$1/removed"
git update-index --add --remove --replace -z --stdin <"$1/changed"
git commit -q --allow-empty -F "$1/message" >&2
git rev-parse HEAD
git pack-objects -q --revs --stdout <"$1/revisions"`;

export async function needsSandbox({ repository }: Store, work: OpenWork, env: Env): Promise<boolean> {
  return (
    COMMIT_HOOKS.some((name) => entryAt(join(hooksFolder(repository, env), name))) ||
    repository.settings.some(({ key }) => key.startsWith('hook.')) ||
    (await filteredAmong(repository, work.changed)).length > 0
  );
}

export function hooksFolder(repository: OpenRepository, env: Env): string {
  const configured = settingOf(repository, 'core.hookspath');
  return configured ? resolve(repository.checkout, expandHome(configured, env)) : join(repository.commonDir, 'hooks');
}

export async function prepareGitFolder(
  store: Store,
  dir: string,
  work: OpenWork,
  message: string,
  env: Env,
): Promise<void> {
  const { repository } = store;
  const { head } = work;
  for (const name of ['objects/info', 'refs']) mkdirSync(join(dir, name), { recursive: true });
  for (const name of BORROWED) symlinkSync(join(repository.commonDir, name), join(dir, name));
  const index = await draftIndex(store, 'writer', join(dir, 'index'));
  await index.text(['update-index', '--no-split-index']);
  const files = {
    HEAD: head.branch ? `ref: refs/heads/${head.branch}\n` : `${head.commit}\n`,
    ...(head.merging && { MERGE_HEAD: `${head.merging}\n` }),
    'objects/info/alternates': `${join(repository.commonDir, 'objects')}\n`,
    'packed-refs': await repository.git.bytes(['for-each-ref', '--format=%(objectname) %(refname)']),
    config: configOf(repository, env),
    message,
    changed: joinFields(work.changed),
    removed: joinFields(work.removed),
    revisions: ['HEAD\n', ...parentsOf(head).map((parent) => `^${parent}\n`)].join(''),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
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
  const kept = repository.settings.filter(
    (setting) => isOwn(setting) || isCarriedOver(setting) || /^(filter|hook)\./.test(setting.key),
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

function formatSetting(key: string, value: string): string {
  const [first, last] = [key.indexOf('.'), key.lastIndexOf('.')];
  const subsection = first === last ? '' : ` ${quote(key.slice(first + 1, last))}`;
  return `[${key.slice(0, first)}${subsection}]\n${key.slice(last + 1)} = ${quote(value)}\n`;
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
