import { join } from 'node:path';
import { array, object, string } from 'zod/mini';
import { StoredFormat } from '../base/stored.ts';

const format = new StoredFormat(() => object({ rows: array(string()) }));

/** The styled rows that a session's supervisor last saved. */
export function readLastScreen(filesDir: string): string[] {
  return format.read(join(filesDir, 'screen.json'))?.rows ?? [];
}

export function writeLastScreen(filesDir: string, rows: string[]): void {
  format.write(join(filesDir, 'screen.json'), { rows });
}
