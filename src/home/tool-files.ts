import { object, record as table, string } from 'zod/mini';
import type { Folder } from '../base/folder.ts';
import { StoredFormat } from '../base/stored.ts';
import { pathBesideHome, shortHash } from './location.ts';

const format = new StoredFormat(() => object({ digests: table(string(), string()) }));

/**
 * Brings the home's copies of the tools' settings up to date. A copy is written again only once the user's own file has
 * changed, so what the agent changed in it stays until then, and is then kept under another name.
 */
export function carryToolFiles(home: Folder, files: Record<string, string>): void {
  const record = pathBesideHome(home.root, 'tools.json');
  const before = format.read(record)?.digests ?? {};
  const digests = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, shortHash(text)]));
  const stale = Object.keys({ ...before, ...digests }).filter(
    (path) => before[path] !== digests[path] || !home.stat(path),
  );
  for (const path of stale) {
    const [present, text] = [home.read(path)?.toString(), files[path]];
    if (present && present !== text && shortHash(present) !== before[path]) home.moveAside(path);
    if (text === undefined) home.unlink(path);
    else home.write(path, text);
  }
  if (stale.length > 0) format.update(record, { digests });
}
