import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from './env.ts';
import { readUtf8IfExists } from './files.ts';
import { linksOnTheWayTo } from './links.ts';
import type { Mount } from './mounts.ts';
import { contains, dataDir, realPath, runtimeDir } from './paths.ts';

/*
 * What a sandbox plants outlasts it, and the next launch may be in another project. So every folder that a sandbox was
 * able to write is remembered, and a link or an import found in one never leads out of it.
 */

interface Launch {
  mounts: Mount[];
  /** Nothing outlasts the launch in this folder. */
  trialDir?: string;
}

/** One path on each line, so that a user who has looked through a folder can take it off the list. */
export function writablePlacesFile(env: Env): string {
  return join(dataDir(env), 'writable-places');
}

/** The real paths on the host that this sandbox can write, or that an earlier one could. */
export function writablePlaces(launch: Launch, env: Env): string[] {
  return [...new Set([...ownFolders(env), ...recorded(env), ...writableIn(launch)])];
}

export function recordWritablePlaces(launch: Launch, env: Env): void {
  const known = [...ownFolders(env), ...recorded(env), ...(launch.trialDir ? [launch.trialDir] : [])];
  const added = writableIn(launch).filter((place) => !known.some((other) => contains(other, place)));
  if (added.length === 0) return;
  mkdirSync(dataDir(env), { recursive: true, mode: 0o700 });
  const lines = added.map((place) => `${JSON.stringify(place)}\n`).join('');
  // A full disk may have cut the last line short, so these begin on a new one.
  appendFileSync(writablePlacesFile(env), `\n${lines}`, { mode: 0o600 });
}

/** The innermost of the places that a real path lies in. */
export function placeAround(path: string, places: string[]): string | undefined {
  return places.filter((place) => contains(place, path)).sort((a, b) => b.length - a.length)[0];
}

/**
 * The real path, unless a sandbox could have chosen where it leads: by a link on the way, or by writing `namedIn`, the
 * real path of the file that names it. What a sandbox chose must stay within the place that it could write.
 */
export function trustedRealPath(path: string, places: string[], namedIn?: string): string | undefined {
  const real = realPath(path);
  const choosers = [...linksOnTheWayTo(path).map((link) => link.path), ...(namedIn ? [namedIn] : [])];
  return choosers.every((chooser) => contains(placeAround(chooser, places) ?? '/', real)) ? real : undefined;
}

function writableIn({ mounts }: Launch): string[] {
  return mounts.filter(({ writable }) => writable).map(({ source }) => source);
}

/** They hold the sandboxes' homes. */
function ownFolders(env: Env): string[] {
  return [dataDir(env), runtimeDir(env)].map(realPath);
}

function recorded(env: Env): string[] {
  const lines = readUtf8IfExists(writablePlacesFile(env))?.match(/^"\/.*"(?=\r?$)/gm) ?? [];
  return lines.map((line) => JSON.parse(line) as string);
}
