import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { array, object, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import type { Folder } from '../base/folder.ts';
import { contains, expandHome, realPath } from '../base/paths.ts';
import { findHostProgram } from '../base/programs.ts';
import { spawnSync } from '../base/spawn.ts';
import { StoredFormat } from '../base/stored.ts';
import { formatSetting } from '../git/core/config-file.ts';
import { userConfigFiles } from '../git/core/config-paths.ts';
import type { Project } from '../git/core/project.ts';
import { readSmallFile } from '../git/core/small-file.ts';
import { isCarried, PATTERN_FILES, patternFile } from '../git/core/user-settings.ts';
import { CERTIFICATES_INSIDE } from '../tools/tool.ts';
import { writeBlocks } from './blocks.ts';
import { pathBesideHome } from './location.ts';

/** The files that were read, and their state then. */
const format = new StoredFormat(() => object({ sources: array(string()), stamp: string() }));

interface Launch {
  project: Project;
  wanted: boolean;
  mounts: { target: string }[];
}

interface Entry {
  scope: string;
  file: string;
  key: string;
  value: string;
}

/**
 * Puts the user's git settings, ignore file and attributes file in the home, each as a block among whatever the sandbox
 * wrote there itself. git is asked only when one of their files has changed.
 */
export function carryGitSettings(home: Folder, env: Env, { project, wanted, mounts }: Launch): void {
  const certificates = mounts.map(({ target }) => target).filter((target) => contains(CERTIFICATES_INSIDE, target));
  const record = pathBesideHome(home.root, 'git.json');
  const before = format.read(record);
  const { repository } = project;
  // What `includeIf` can depend on: the repository's place, its remotes and its branch.
  const conditions = repository ? [join(repository.commonDir, 'config'), join(repository.gitDir, 'HEAD')] : [];
  const stamp = (sources: string[]): string =>
    wanted ? [stampOf([...userConfigFiles(env), ...conditions, ...sources]), ...certificates].join() : 'none';
  if (before && before.stamp === stamp(before.sources)) return;

  const entries = wanted ? askGit(env, project) : [];
  const own = entries.filter(isUsers);
  const sources = entries.map(({ file }) => file);
  const inHome = new Set<string>();
  for (const [key, name] of Object.entries(PATTERN_FILES)) {
    const file = wanted ? patternFile(name, own.findLast((entry) => entry.key === key)?.value, env) : undefined;
    const patterns = file && readSmallFile(file)?.replace(/^\uFEFF/, '');
    writeBlocks(home, `.config/git/${name}`, { 'sandmux-user': patterns }, '# ');
    if (!file) continue;
    sources.push(file);
    inHome.add(key);
  }
  const text = entries
    .filter(({ key, value }) => isCarried(key, value) && !inHome.has(key))
    .map(({ key, value }) => formatSetting(key, valueInside(key, value, certificates, env)));
  writeBlocks(home, '.gitconfig', { 'sandmux-identity': text.join('') }, '# ');
  const read = [...new Set(sources)];
  format.update(record, { sources: read, stamp: stamp(read) });
}

/**
 * The same settings as files for a home on another machine, by their paths there. Those that name a path of this machine
 * are `leftOut`. The repository there has its own configuration, so an identity that this one's sets comes too.
 */
export function portableGitSettings(env: Env, project: Project): { files: Record<string, string>; leftOut: string[] } {
  const entries = askGit(env, project, /^user\.(name|email)$/).filter(({ key, value }) => isCarried(key, value));
  const files: Record<string, string> = {};
  for (const [key, name] of Object.entries(PATTERN_FILES)) {
    const file = patternFile(name, entries.findLast((entry) => entry.key === key && isUsers(entry))?.value, env);
    const patterns = file && readSmallFile(file);
    if (patterns) files[`.config/git/${name}`] = patterns;
  }
  const local = entries.filter(({ key, value }) => namesPath(key, value));
  const kept = entries.filter((entry) => !local.includes(entry) && !(entry.key in PATTERN_FILES));
  files['.gitconfig'] = kept.map(({ key, value }) => formatSetting(key, value)).join('');
  return { files, leftOut: [...new Set(local.map(({ key }) => key))] };
}

function isUsers({ scope }: Entry): boolean {
  return scope === 'system' || scope === 'global';
}

function namesPath(key: string, value: string): boolean {
  return /^(core\.hookspath|lfs\.storage|http\.(.*\.)?sslcainfo)$/.test(key) && /^~?\//.test(value);
}

/** The sandbox's home may have another path, and has none of the user's links. */
function valueInside(key: string, value: string, certificates: string[], env: Env): string {
  if (!namesPath(key, value)) return value;
  const path = expandHome(value, env);
  return certificates.find((inside) => inside === join(CERTIFICATES_INSIDE, path)) ?? realPath(path);
}

function stampOf(files: string[]): string {
  return files
    .map((file) => {
      try {
        const { ino, ctimeMs, size } = statSync(file);
        return `${ino}:${ctimeMs}:${size}`;
      } catch {
        return '';
      }
    })
    .join();
}

/** The settings in force in the project that come from files outside it, and those of `alsoInside`. `git config` runs nothing. */
function askGit(env: Env, { root, repository }: Project, alsoInside?: RegExp): Entry[] {
  const cwd = repository?.checkout ?? '/';
  const inside = [root, ...(repository ? [repository.checkout, repository.commonDir] : [])];
  const git = findHostProgram('git', env, inside);
  if (!git) return [];
  const args = ['config', '--show-scope', '--show-origin', '--null', '--list'];
  const { stdout } = spawnSync(git, args, { cwd, env, encoding: 'utf8', timeout: 3000 });
  return [...(stdout ?? '').matchAll(/(\w+)\0file:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)]
    .map(([, scope = '', file = '', key = '', value = 'true']) => ({ scope, file: resolve(cwd, file), key, value }))
    .filter(
      (entry) => isUsers(entry) || alsoInside?.test(entry.key) || !inside.some((dir) => contains(dir, entry.file)),
    );
}
