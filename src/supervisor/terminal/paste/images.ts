import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Env } from '../../../base/env.ts';
import { SandmuxError } from '../../../base/errors.ts';
import { Folder } from '../../../base/folder.ts';
import { contains, expandHome } from '../../../base/paths.ts';
import { trustedRealPath, placeAround, writablePlaces } from '../../../base/writable-places.ts';
import { PASTED_IMAGES, pastedImagesDir } from '../../../home/plan.ts';
import type { SandboxSpec } from '../../../runtimes/runtime.ts';

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|bmp|tiff?|avif|hei[cf])$/i;
const IMAGE_START = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP|BM|II\*\0|MM\0\*|.{4}ftyp)/s;
/** The copies are in RAM, and an agent reads one when it is pasted or with the next prompt. */
const MAX_KEPT = 32;
const MAX_BYTES = 64 * 1024 * 1024;

type Layout = Pick<SandboxSpec, 'mounts' | 'runDir'>;
/** Puts a copy where the sandbox sees it, and returns its path there. */
type Keep = (path: string, content: Buffer) => string;

/**
 * For a paste that is nothing but paths of files, copies the images that the sandbox cannot see to where it can, and
 * returns the paste with their new paths. `undefined` leaves the paste as it is.
 */
export function bringImages(text: string, layout: Layout, env: Env, keep = keepIn(layout.runDir)): string | undefined {
  const paths = pathReadings(text)
    .map((reading) => reading.map((path) => resolve(expandHome(path, env))))
    .find((reading) => reading.some((path) => IMAGE_NAME.test(path)) && reading.every(isFile));
  const inside = paths?.map((path) => bringImage(path, layout, env, keep));
  if (!paths || !inside?.some(Boolean)) return undefined;
  const words = paths.map((path, index) => inside[index] ?? path.replace(/[\s'"\\]/g, '\\$&'));
  return words.join(' ') + (text.endsWith(' ') ? ' ' : '');
}

function bringImage(path: string, layout: Layout, env: Env, keep: Keep): string | undefined {
  if (!IMAGE_NAME.test(path)) return undefined;
  const places = writablePlaces(layout, env);
  const real = trustedRealPath(path, places);
  if (!real) throw new SandmuxError(`${path} was not brought in: it is a link that a sandbox could have made`);
  const isVisible = layout.mounts.some(({ source, target }) => source === target && contains(source, real));
  if (isVisible && real === path) return undefined;
  // A sandbox could put a link in the file's way after the check above.
  const place = placeAround(dirname(real), places);
  const content = place ? new Folder(place).read(real.slice(place.length)) : readUnlessHuge(real);
  if (!content) throw new SandmuxError(`${path} was not brought in: it is unreadable, or larger than 64 MB`);
  return IMAGE_START.test(content.toString('latin1', 0, 12)) ? keep(path, content) : undefined;
}

/** Each copy has a numbered folder, and a name that needs no quoting. */
export function copyName(number: number, path: string): string {
  return join(String(number), basename(path).replace(/[^\w.-]+/g, '_'));
}

export function storeCopy(runDir: string, copy: string, content: Buffer): void {
  const dir = pastedImagesDir(runDir);
  const old = numbersIn(dir)
    .sort((a, b) => b - a)
    .slice(MAX_KEPT - 1);
  for (const number of old) rmSync(join(dir, String(number)), { recursive: true, force: true });
  mkdirSync(join(dir, dirname(copy)));
  writeFileSync(join(dir, copy), content);
}

function keepIn(runDir: string): Keep {
  return (path, content) => {
    const copy = copyName(Math.max(0, ...numbersIn(pastedImagesDir(runDir))) + 1, path);
    storeCopy(runDir, copy, content);
    return join(PASTED_IMAGES, copy);
  };
}

function numbersIn(dir: string): number[] {
  return readdirSync(dir).map(Number);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function readUnlessHuge(path: string): Buffer | undefined {
  return statSync(path).size <= MAX_BYTES ? readFileSync(path) : undefined;
}

const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\]|[^\S \t\r\n])+/gu;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gu;

/**
 * The ways to read a paste as nothing but a list of paths. Terminals quote a dropped file's path, escape it with
 * backslashes, give it as a `file://` address, or leave it bare, with one on each line.
 */
function pathReadings(text: string): string[][] {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  const words = text.replace(WORD, '').trim() === '' ? (text.match(WORD) ?? []).map(unquote) : [];
  return [lines.filter(Boolean), words]
    .map((items) => items.map(fromAddress))
    .filter((paths) => paths.length > 0 && paths.every((path) => /^~?\/[^\0]+$/.test(path)));
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '',
  );
}

function fromAddress(item: string): string {
  try {
    // Some terminals put this machine's name in the address.
    return /^file:/i.test(item) ? fileURLToPath(item.replace(/^file:\/\/[^/]*/i, 'file://')) : item;
  } catch {
    return item;
  }
}
