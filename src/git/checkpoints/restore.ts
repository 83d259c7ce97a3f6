import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { SandmuxError } from '../../base/errors.ts';
import { joinFields, pathOf, readableName, splitFields } from '../core/run.ts';
import { entryAt } from '../core/small-file.ts';
import type { Snapshot } from './capture.ts';
import { changedNames } from './diff.ts';
import { applyModes, foldersOf, readModes } from './modes.ts';
import { type Store, withScratch } from './store.ts';

/** What it takes to bring the files from one snapshot to another. Names are raw. */
export interface Restoration {
  from: Snapshot;
  to: Snapshot;
  written: string[];
  deleted: string[];
  /** Files whose mode alone differs. */
  remoded: string[];
  /** Files that the target lacks only because it ignored them. They stay. */
  spared: string[];
}

export interface RestoredFile {
  path: string;
  action: 'restore' | 'delete' | 'mode';
}

export async function planRestoration(store: Store, from: Snapshot, to: Snapshot): Promise<Restoration> {
  const range = { from: from.tree, to: to.tree };
  const written = await changedNames(store, range, '--diff-filter=d');
  const extra = await changedNames(store, range, '--diff-filter=D');
  const rulesChanged = [...written, ...extra].some(isIgnoreFile);
  const spared = new Set(rulesChanged && extra.length > 0 ? await ignoredIn(store, to.tree, extra) : []);
  const [before, after] = [readModes(store, from.modes), readModes(store, to.modes)];
  const handled = new Set([...written, ...extra]);
  const isLeft = (path: string): boolean => before.get(path) !== after.get(path) && !handled.has(path);
  const differing = [...new Set([...before.keys(), ...after.keys()])].filter(isLeft);
  const files = new Set(differing.length > 0 ? await filesIn(store, to.tree) : []);
  const remoded = differing.filter((path) => files.has(path));
  return { from, to, written, deleted: extra.filter((path) => !spared.has(path)), remoded, spared: [...spared] };
}

export function filesOf({ written, deleted, remoded }: Restoration): RestoredFile[] {
  const as = (action: RestoredFile['action']) => (raw: string) => ({ path: readableName(raw), action });
  return [...written.map(as('restore')), ...deleted.map(as('delete')), ...remoded.map(as('mode'))];
}

/** The caller holds the store's lock, and the store's index is that of `from`. */
export async function restore(store: Store, { to, written, remoded, spared }: Restoration): Promise<void> {
  const { exact } = store;
  if (spared.length > 0) await exact.text(['update-index', '--force-remove', '-z', '--stdin'], joinFields(spared));
  const current = await exact.text(['write-tree', '--missing-ok']);
  // git unlinks a file before it finds that the blob is gone, so every blob is asked for first.
  await exact.bytes(['rev-list', '--quiet', '--objects', to.tree, '--not', current]);
  await refuseToOverwrite(store, await changedNames(store, { from: current, to: to.tree }, '--diff-filter=A'));
  await exact.with({ detached: true }).text(['read-tree', '-m', '-u', current, to.tree]);
  await applyModes(store, readModes(store, to.modes), [...written, ...remoded]);
}

/** No checkpoint holds an ignored file, and git would overwrite one without a word. */
export async function refuseToOverwrite({ exact, repository: { checkout } }: Store, added: string[]): Promise<void> {
  const isTaken = (path: string, wanted: string): boolean => {
    const stat = entryAt(pathOf(checkout, path));
    return stat !== undefined && (path === wanted || !stat.isDirectory());
  };
  const taken = new Set(added.flatMap((wanted) => [...foldersOf(wanted), wanted].filter((at) => isTaken(at, wanted))));
  if (taken.size === 0) return;
  const others = await exact.fields(['ls-files', '-z', '--others']);
  const unsaved = others.find((path) => [...foldersOf(path), path].some((at) => taken.has(at)));
  if (unsaved === undefined) return;
  throw new SandmuxError(
    `${readableName(unsaved)} is in the way, and no checkpoint holds it`,
    'Nothing was changed. Move it away, then try again.',
  );
}

/** A turn that loosens `.gitignore` makes old files look new, and undoing it must not delete them. */
function ignoredIn(store: Store, tree: string, paths: string[]): Promise<string[]> {
  return withScratch(store, async (scratch) => {
    const rules = join(scratch, 'rules');
    mkdirSync(rules);
    const env = { GIT_WORK_TREE: rules, GIT_INDEX_FILE: join(scratch, 'index'), GIT_LITERAL_PATHSPECS: '0' };
    const git = store.exact.with({ cwd: rules, env });
    await git.text(['read-tree', tree]);
    await git.text(['checkout-index', '-z', '--stdin'], joinFields((await filesIn(store, tree)).filter(isIgnoreFile)));
    const input = joinFields(paths.map((path) => `./${path}`));
    const { stdout } = await git.run(['check-ignore', '-z', '--stdin', '--no-index'], { input, accept: [0, 1] });
    return splitFields(stdout).map((path) => path.slice(2));
  });
}

function filesIn(store: Store, tree: string): Promise<string[]> {
  return store.exact.fields(['ls-tree', '-r', '-z', '--name-only', tree]);
}

function isIgnoreFile(path: string): boolean {
  return /(^|\/)\.gitignore$/.test(path);
}
