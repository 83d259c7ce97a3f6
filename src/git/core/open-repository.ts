import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { filtersOf, lfsFilter } from './filters.ts';
import { entriesOf } from './git-folders.ts';
import type { Repository } from './project.ts';
import { type ConfigPair, Git, type OpenRepository, type Setting } from './run.ts';
import { entryAt } from './small-file.ts';

export async function openRepository(repository: Repository, env: Env): Promise<OpenRepository> {
  const { checkout, gitDir, commonDir } = repository;
  const plain = Git.in(checkout, env).with({
    env: { GIT_DIR: gitDir, GIT_COMMON_DIR: commonDir, GIT_WORK_TREE: checkout },
  });
  const settings = await readSettings(plain);
  const git = plain.with({ config: settings.flatMap(switchOff), detached: true });
  return { ...repository, settings, git: git.with(lfsFilter({ settings, commonDir })) };
}

export function settingOf({ settings }: OpenRepository, key: string): string | undefined {
  return settings.findLast((setting) => setting.key === key)?.value;
}

export function isOn(repository: OpenRepository, key: string): boolean {
  return /^(true|yes|on|1)$/i.test(settingOf(repository, key) ?? '');
}

/** Those of the files that pass through a configured filter, such as Git LFS. Names are raw. */
export async function filteredAmong(repository: OpenRepository, paths: string[]): Promise<string[]> {
  return (await filtersOf(repository, paths)).map(([name]) => name);
}

/** Under `git = "read-write"` a sandbox can put a link where git is about to write, and git would follow it. */
export function refuseLinks({ gitDir, commonDir }: Repository, branch: string): void {
  const objects = join(commonDir, 'objects');
  const paths = [
    ...[`refs/heads/${branch}`, `logs/refs/heads/${branch}`].map((path) => join(commonDir, path)),
    ...['HEAD', 'ORIG_HEAD', 'MERGE_HEAD', 'index', 'logs/HEAD'].map((path) => join(gitDir, path)),
    ...entriesOf(objects).map((entry) => join(objects, entry.name)),
  ];
  const linked = paths.find((path) => entryAt(path)?.isSymbolicLink() || realPath(path) !== path);
  if (!linked) return;
  throw new SandmuxError(
    `${linked} is reached through a link, and sandmux writes through none in a git folder`,
    'A sandbox may have made it. Look at where it leads, and remove it.',
  );
}

async function readSettings(git: Git): Promise<Setting[]> {
  const fields = await git.fields(['config', '--list', '--show-scope', '-z']);
  return fields.flatMap((field, index) => {
    // The scope `command` holds only sandmux's own overrides.
    if (index % 2 === 0 || fields[index - 1] === 'command') return [];
    const [rawKey = '', ...lines] = field.split('\n');
    const key = Buffer.from(rawKey, 'latin1');
    // Such a name could not be written back in the setting that switches it off.
    if (!isUtf8(key) && /^(filter|hook|branch)\./.test(rawKey)) {
      throw new SandmuxError(`git's setting ${key} has a name that is not UTF-8`, 'Rename it or remove it.');
    }
    const value = lines.length > 0 ? Buffer.from(lines.join('\n'), 'latin1').toString() : 'true';
    return { scope: fields[index - 1] ?? '', key: key.toString(), value };
  });
}

function switchOff({ key }: Setting): ConfigPair[] {
  if (/^filter\..*\.(clean|smudge|process)$|^branch\..*\.mergeoptions$/s.test(key)) return [[key, '']];
  if (/^filter\..*\.required$/s.test(key)) return [[key, 'false']];
  if (/^hook\..*\.command$/s.test(key)) return [[key.replace(/command$/, 'enabled'), 'false']];
  return [];
}
