import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { distFile, realPath } from '../../base/paths.ts';
import { LFS_POINTER, MAX_POINTER_BYTES } from '../../guest/lfs-pointer.ts';
import { type ConfigPair, joinFields, type OpenRepository, pathOf, readableName } from './run.ts';
import { entryAt } from './small-file.ts';

type Configured = Pick<OpenRepository, 'settings' | 'commonDir'>;

/** Where the repository keeps its Git LFS objects. Links in a configured place are the user's, and are resolved. */
export function lfsStorage({ settings, commonDir }: Configured): string {
  const configured = settings.findLast(({ key }) => key === 'lfs.storage')?.value;
  return configured ? realPath(resolve(commonDir, configured)) : resolve(commonDir, 'lfs');
}

/** For `Git.with`: where the user has Git LFS, sandmux's own filter takes its place. It stores and downloads nothing. */
export function lfsFilter(repository: Configured): { env: Record<string, string>; config: ConfigPair[] } {
  if (!hasPlainLfs(repository)) return { env: {}, config: [] };
  return {
    env: {
      LFS_NODE: process.execPath,
      LFS_FILTER: distFile('guest/lfs-filter.cjs'),
      LFS_STORAGE: lfsStorage(repository),
    },
    config: [['filter.lfs.process', '"$LFS_NODE" "$LFS_FILTER" "$LFS_STORAGE"']],
  };
}

/** Those of the files that pass through a configured filter, with its name. Names are raw. */
export async function filtersOf(
  repository: OpenRepository,
  names: string[],
): Promise<[name: string, filter: string][]> {
  const drivers = repository.settings.flatMap(({ key }) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []);
  if (drivers.length === 0 || names.length === 0) return [];
  const fields = await repository.git.fields(['check-attr', '-z', '--stdin', 'filter'], joinFields(names));
  return names
    .map((name, index): [string, string] => [name, fields[index * 3 + 2] ?? ''])
    .filter(([, filter]) => drivers.includes(filter));
}

/** Names those of the files just written to a checkout that do not hold what the user's git would have written. */
export async function unfilteredWarnings(repository: OpenRepository, written: string[]): Promise<string[]> {
  const { checkout } = repository;
  const filtered = await filtersOf(repository, written);
  const isLfs = (filter: string): boolean => filter === 'lfs' && hasPlainLfs(repository);
  const pointers = filtered.filter(([name, filter]) => isLfs(filter) && isPointer(pathOf(checkout, name)));
  const others = filtered.filter(([name, filter]) => !isLfs(filter) && entryAt(pathOf(checkout, name)));
  const warn = ([first, ...more]: [string, string][], why: string): string[] =>
    first
      ? [`${readableName(first[0])}${more.length > 0 ? ` and ${more.length} more` : ''} in ${checkout}: ${why}`]
      : [];
  return [
    ...warn(pointers, 'written as Git LFS pointers, because the content is not downloaded. Run `git lfs pull` there.'),
    ...warn(
      others,
      'written as git stores them, because sandmux runs no filter on the host. Delete and `git restore` them.',
    ),
  ];
}

/** An extension changes what Git LFS stores, by a program of its own. */
export function hasPlainLfs({ settings }: Configured): boolean {
  const has = (prefix: string): boolean => settings.some(({ key, value }) => key.startsWith(prefix) && value);
  return has('filter.lfs.') && !has('lfs.extension.');
}

function isPointer(file: Buffer): boolean {
  const stat = entryAt(file);
  return Boolean(stat?.isFile() && stat.size <= MAX_POINTER_BYTES && LFS_POINTER.test(readFileSync(file, 'utf8')));
}
