import { readableName, type ConfigPair } from '../core/run.ts';
import type { Store } from './store.ts';

/** Two trees, or commits. */
export interface Range {
  from: string;
  to: string;
}

export interface FileChange {
  path: string;
  /** Where it was, if it was renamed. */
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** `null` for a file that is binary or too large to compare. */
  added: number | null;
  removed: number | null;
}

export interface ChangedFile extends FileChange {
  before: Side;
  after: Side;
}

export interface Side {
  /** As git writes it: `000000` where there is no file. */
  mode: string;
  id: string;
}

export const ABSENT = '000000';
export const SUBMODULE = '160000';

const STATUSES: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** git takes a larger file for binary without reading it. */
const COMPARE_SMALL_FILES: ConfigPair[] = [['core.bigFileThreshold', '2m']];
const DIFF_TREE = ['diff-tree', '-r', '--ignore-submodules=none'];

export async function changedFiles(store: Store, { from, to }: Range): Promise<ChangedFile[]> {
  const git = store.exact.with({ config: COMPARE_SMALL_FILES });
  const fields = (await git.fields([...DIFF_TREE, '-z', '-M', '-l200', '--raw', '--numstat', from, to])).reverse();
  const next = (): string => fields.pop() ?? '';
  const listed: Omit<ChangedFile, 'added' | 'removed'>[] = [];
  while (fields.at(-1)?.startsWith(':')) {
    const [oldMode = '', mode = '', oldId = '', id = '', letter = ''] = next().slice(1).split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const oldPath = status === 'renamed' ? readableName(next()) : undefined;
    listed.push({
      path: readableName(next()),
      oldPath,
      status,
      before: { mode: oldMode, id: oldId },
      after: { mode, id },
    });
  }
  return listed.map((file) => {
    const [added = null, removed = null] = next().split('\t', 2).map(countOf);
    if (file.status === 'renamed') fields.length -= 2;
    return { ...file, added, removed };
  });
}

/** Raw names, with both names of a renamed file. `options` are those of `git diff-tree`. */
export function changedNames(store: Store, { from, to }: Range, ...options: string[]): Promise<string[]> {
  return store.exact.fields([...DIFF_TREE, '-z', '--name-only', ...options, from, to]);
}

/** Both sides of each file that differs, by raw name. A renamed file counts as two. */
export async function changedSides(
  store: Store,
  { from, to }: Range,
): Promise<Map<string, { before: Side; after: Side }>> {
  const fields = await store.exact.fields([...DIFF_TREE, '-z', '--raw', from, to]);
  return new Map(
    fields.flatMap((field, index) => {
      if (index % 2 === 1) return [];
      const [oldMode = '', mode = '', oldId = '', id = ''] = field.slice(1).split(' ');
      return [[fields[index + 1] ?? '', { before: { mode: oldMode, id: oldId }, after: { mode, id } }] as const];
    }),
  );
}

export function patchOf(store: Store, { from, to }: Range): Promise<Buffer> {
  const config: ConfigPair[] = [...COMPARE_SMALL_FILES, ['core.quotePath', 'false']];
  return store.exact.with({ config }).bytes([...DIFF_TREE, '-p', '-M', '-l200', from, to]);
}

/** The lines of one file's diff, from its first `@@` on. */
export async function hunksOf(store: Store, { before, after, added }: ChangedFile): Promise<string[]> {
  if (added === null || [before.mode, after.mode].includes(SUBMODULE)) return [];
  const blobOf = ({ mode, id }: Side): string | Promise<string> =>
    mode === ABSENT ? store.exact.text(['hash-object', '-w', '--stdin'], '') : id;
  const patch = await store.exact.bytes(['diff', '--no-ext-diff', await blobOf(before), await blobOf(after), '--']);
  const lines = patch.toString().split('\n').slice(0, -1);
  const first = lines.findIndex((line) => line.startsWith('@@'));
  return first < 0 ? [] : lines.slice(first);
}

export function totalOf(files: FileChange[]): { added: number; removed: number; files: number } {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + (file[side] ?? 0), 0);
  return { added: sum('added'), removed: sum('removed'), files: files.length };
}

function countOf(text: string): number | null {
  return text === '-' ? null : Number(text);
}
