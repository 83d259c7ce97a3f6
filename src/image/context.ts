import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { distFile } from '../base/paths.ts';

/** Every file that the image is built from, by relative path. */
export function buildContext(): Record<string, string> {
  const dir = distFile('image');
  const shipped = readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), 'utf8')]);
  return { ...Object.fromEntries(shipped), 'home/.hushlogin': '' };
}
