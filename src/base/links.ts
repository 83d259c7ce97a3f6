import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface Link {
  /** Where the link is. Its folder is a real path. */
  path: string;
  to: string;
}

const MAX_LINKS = 40;

/** Every symbolic link that the kernel passes through to reach an absolute path, in order. */
export function linksOnTheWayTo(path: string): Link[] {
  const links: Link[] = [];
  if (isReal(path)) return links;
  const ahead = path.split('/');
  let here = '/';
  for (let part = ahead.shift(); part !== undefined && links.length < MAX_LINKS; part = ahead.shift()) {
    const next = join(here, part);
    if (!isLink(next)) {
      here = next;
      continue;
    }
    const to = readlinkSync(next);
    links.push({ path: next, to });
    ahead.unshift(...to.split('/'));
    here = to.startsWith('/') ? '/' : dirname(next);
  }
  return links;
}

/** One call that spares most paths a look at each of their steps. */
function isReal(path: string): boolean {
  try {
    return realpathSync.native(path) === path;
  } catch {
    return false;
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    return false;
  }
}
