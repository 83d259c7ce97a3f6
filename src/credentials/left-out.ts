import { besideHome } from './home-location.ts';
import { readStored, writeStored } from './stored.ts';

const RECORD = 'left-out.json';

/** The sentences that no launch with this home has shown yet. */
export function untoldOf(home: string, leftOut: string[]): string[] {
  const told = leftOut.length > 0 ? toldOf(home) : [];
  return leftOut.filter((sentence) => !told.includes(sentence));
}

export function markTold(home: string, leftOut: string[]): void {
  const untold = untoldOf(home, leftOut);
  if (untold.length > 0) writeStored(besideHome(home, RECORD), { told: [...toldOf(home), ...untold] });
}

function toldOf(home: string): string[] {
  return readStored<{ told: string[] }>(besideHome(home, RECORD))?.told ?? [];
}
