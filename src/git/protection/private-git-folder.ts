import { mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../core/git-folders.ts';

// To delete any ref, even its own CHERRY_PICK_HEAD in a rebase, git makes `packed-refs.lock` in the folder that all
// worktrees share. That folder also holds the configuration, so it cannot be writable. A sandbox gets a private one in
// its place, with the real one's folders mounted in it and links to its files, which stay current when git replaces them.

/** Where a sandbox sees the real folder, read-only. */
export const SHARED_GIT_FOLDER = '/run/sandmux-git';

/** git takes a file's lock beside whatever it reaches by this many links. */
const LINKS_THAT_A_LOCK_FOLLOWS = 5;

/** They may be made later. Made in the private folder, they would be lost with it. */
const ALWAYS_LINKED = ['shallow', 'lfs', 'modules'];

export function privateGitFolder(runDir: string): string {
  return join(runDir, 'git');
}

/** `mounted` names the entries that the sandbox gets as mounts. */
export function makePrivateGitFolder(runDir: string, commonDir: string, mounted: string[]): void {
  const dir = privateGitFolder(runDir);
  for (const name of mounted) mkdirSync(join(dir, name), { recursive: true });
  const links = new Map(ALWAYS_LINKED.map((name) => [name, join(SHARED_GIT_FOLDER, name)]));
  for (const entry of entriesOf(commonDir).filter(({ name }) => !/\.(lock|new|pid)$/.test(name))) {
    const { name } = entry;
    links.set(name, entry.isSymbolicLink() ? readlinkSync(join(commonDir, name)) : join(SHARED_GIT_FOLDER, name));
  }
  const chain = [
    'packed-refs',
    ...Array.from({ length: LINKS_THAT_A_LOCK_FOLLOWS }, (_, step) => `packed-refs.${step}`),
  ];
  for (const [step, name] of chain.entries())
    links.set(name, chain[step + 1] ?? join(SHARED_GIT_FOLDER, 'packed-refs'));
  for (const [name, to] of links) if (!mounted.includes(name)) symlinkSync(to, join(dir, name));
}

/** git writes the packed refs anew under this name. With it taken, `git gc` cannot move refs into the private folder. */
export const NEW_PACKED_REFS = `packed-refs.${LINKS_THAT_A_LOCK_FOLLOWS - 1}.new`;
