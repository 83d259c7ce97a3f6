import { array, object, string } from 'zod/mini';
import { StoredFormat } from '../base/stored.ts';
import { besideHome } from './location.ts';

const RECORD = 'left-out.json';
const format = new StoredFormat(() => object({ told: array(string()) }));

/** The sentences that no launch with this home has shown yet. */
export function untoldOf(home: string, leftOut: string[]): string[] {
  const told = leftOut.length > 0 ? toldOf(home) : [];
  return leftOut.filter((sentence) => !told.includes(sentence));
}

export function markTold(home: string, leftOut: string[]): void {
  const untold = untoldOf(home, leftOut);
  if (untold.length > 0) format.update(besideHome(home, RECORD), { told: [...toldOf(home), ...untold] });
}

function toldOf(home: string): string[] {
  return format.read(besideHome(home, RECORD))?.told ?? [];
}
