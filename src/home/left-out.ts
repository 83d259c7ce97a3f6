import { array, object, string } from 'zod/mini';
import { StoredFormat } from '../base/stored.ts';
import { pathBesideHome } from './location.ts';

const RECORD = 'left-out.json';
const format = new StoredFormat(() => object({ told: array(string()) }));

/** The sentences that no launch with this home has shown yet. */
export function notYetWarnedOf(home: string, leftOut: string[]): string[] {
  const told = leftOut.length > 0 ? toldOf(home) : [];
  return leftOut.filter((sentence) => !told.includes(sentence));
}

export function recordWarned(home: string, leftOut: string[]): void {
  const untold = notYetWarnedOf(home, leftOut);
  if (untold.length > 0) format.update(pathBesideHome(home, RECORD), { told: [...toldOf(home), ...untold] });
}

function toldOf(home: string): string[] {
  return format.read(pathBesideHome(home, RECORD))?.told ?? [];
}
