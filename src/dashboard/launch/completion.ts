import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { expandHome } from '../../base/paths.ts';

/** As much as all candidates share, which is what `Tab` fills in. */
export function completed(text: string, candidates: string[]): string {
  const [first = text, ...others] = candidates;
  let shared = '';
  for (const char of first) {
    if (!others.every((other) => other.startsWith(shared + char))) break;
    shared += char;
  }
  return shared.length > text.length ? shared : text;
}

/** The paths of folders that the text could become. Hidden ones are offered once the dot is typed. */
export function folderCandidates(text: string, cwd: string, env: Env): string[] {
  if (text === '~') return ['~/'];
  const parent = text.slice(0, text.lastIndexOf('/') + 1);
  const start = text.slice(parent.length);
  const folder = resolve(cwd, expandHome(parent, env));
  return namesIn(folder)
    .filter((name) => name.startsWith(start) && (start !== '' || !name.startsWith('.')))
    .filter((name) => isFolder(join(folder, name)))
    .map((name) => `${parent}${name}/`);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
