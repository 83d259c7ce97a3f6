import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import type { Tree } from '../../agents/home.ts';
import { userPath } from '../../agents/user-paths.ts';
import type { Env } from '../../base/env.ts';
import { expandHome, shortenHome } from '../../base/paths.ts';
import { readBoundedFile } from '../../base/text-file.ts';
import { trustedRealPath, placeAround } from '../../base/writable-places.ts';

/** Reads the user's own files of one agent, and notes what it must leave behind. */
export class UserFiles {
  readonly leftOut: string[] = [];

  constructor(
    readonly agent: Agent,
    readonly env: Env,
    /** The folders that a sandbox can write or could. */
    readonly places: string[],
  ) {}

  /** Where a path is on the host. A relative one is that of the same file in a sandbox's home. */
  locate(path: string): string {
    const expanded = expandHome(path, this.env);
    return isAbsolute(expanded) ? expanded : userPath(this.agent.home, path, this.env);
  }

  /** The files that a path with `*` or `?` in its last part names. */
  matching(path: string): string[] {
    const file = this.locate(path);
    if (!/[*?]/.test(basename(file))) return existsSync(file) ? [file] : [];
    const source = basename(file)
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
    const names = existsSync(dirname(file)) ? readdirSync(dirname(file)).sort() : [];
    return names.filter((name) => new RegExp(`^(?!\\.)${source}$`).test(name)).map((name) => join(dirname(file), name));
  }

  /** The file's real path, unless a sandbox could have chosen it. `namedIn` is the real path of the file that names it. */
  fenced(file: string, namedIn?: string): string | undefined {
    const real = trustedRealPath(file, this.places, namedIn);
    if (real) return real;
    this.leftOut.push(
      `${this.show(file)} stays behind: the link or import that leads to it is in a folder that a sandbox could write. ` +
        'Name it from a file outside that folder, or add it to `mounts`.',
    );
    return undefined;
  }

  isWritable(real: string): boolean {
    return placeAround(real, this.places) !== undefined;
  }

  show(path: string): string {
    return shortenHome(path, this.env);
  }
}

/** No file is an empty tree. It throws for one that cannot be read or is not valid. */
export async function readSettings(file: string, bytes = readBoundedFile(file)): Promise<Tree> {
  if (!bytes) return {};
  const tree = (await import('../settings-file.ts')).parseSettings(file, bytes);
  if (!tree) throw new Error('it is not valid');
  return tree;
}
