import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { userHome, xdgDir } from '../base/paths.ts';
import { findHostProgram } from '../base/programs.ts';
import { writeBlocks } from './blocks.ts';
import type { Folder } from './folder.ts';
import { besideHome } from './home-location.ts';
import { readStored, writeStored } from './stored.ts';

interface Carried {
  /** The files that git read, and their state then. */
  sources: string[];
  stamp: string;
  text: string;
}

/** Puts the user's name and address in the home's `.gitconfig`. git is asked only when its settings have changed. */
export function carryGitIdentity(home: Folder, env: Env, dir: string, wanted: boolean): void {
  const record = besideHome(home.root, 'git.json');
  const before = readStored<Carried>(record);
  const stamp = (sources: string[]): string => (wanted ? stampOf([...globalFiles(env), ...sources]) : 'off');
  if (before && before.stamp === stamp(before.sources)) return;

  const entries = wanted ? askGit(env, dir) : [];
  const identity = entries.filter(({ key }) => key === 'user.name' || key === 'user.email');
  const lines = identity.map(({ key, value }) => `\t${key.slice('user.'.length)} = ${quote(value)}`);
  const text = lines.length > 0 ? ['[user]', ...lines].join('\n') : '';
  if (text !== (before?.text ?? '')) writeBlocks(home, '.gitconfig', { 'sandmux-identity': text }, '# ');
  const sources = [...new Set(entries.map(({ file }) => file))];
  writeStored(record, { sources, stamp: stamp(sources), text } satisfies Carried);
}

function globalFiles(env: Env): string[] {
  if (env.GIT_CONFIG_GLOBAL) return [env.GIT_CONFIG_GLOBAL];
  return [join(xdgDir(env, 'XDG_CONFIG_HOME', '.config'), 'git/config'), join(userHome(env), '.gitconfig')];
}

function stampOf(files: string[]): string {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  return stats.map((stat) => (stat ? `${stat.ino}:${stat.ctimeMs}:${stat.size}` : '')).join();
}

/** Asked in the project, since `includeIf` often gives work projects another address. `git config` runs nothing. */
function askGit(env: Env, dir: string): { file: string; key: string; value: string }[] {
  const git = findHostProgram('git', env, [dir]);
  if (!git) return [];
  // execa would take longer to load than the whole launch of a small command.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return globalFiles(env)
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
    .flatMap((file) => {
      const args = ['config', '--file', file, '--includes', '--show-origin', '--null', '--list'];
      const { stdout } = spawnSync(git, args, { cwd: dir, env, encoding: 'utf8', timeout: 3000 });
      return [...(stdout ?? '').matchAll(/file:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)];
    })
    .map(([, file = '', key = '', value = '']) => ({ file, key, value }));
}

function quote(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
