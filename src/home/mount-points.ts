import { statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import type { Folder } from '../base/folder.ts';
import type { Mount, View } from '../base/mounts.ts';
import { contains } from '../base/paths.ts';

interface Layout extends View {
  home: string;
  links: { path: string; to: string }[];
}

/** The paths below the home, relative to it, where the runtime will put something. */
export function placesInHome({ home, mounts, hidden, links }: Layout): string[] {
  return [...mounts.map(({ target }) => target), ...hidden, ...links.map(({ path }) => path)]
    .filter((path) => isBelow(home, path))
    .map((path) => relative(home, path));
}

/** Makes a real file or folder for each mount that lands in one of these folders, so no runtime follows a planted link. */
export function makeMountPoints(layout: Layout, folders: Folder[]): void {
  const prepare = (target: string, work: (folder: Folder, path: string) => void): void => {
    const around = isBelow(layout.home, target) ? mountAround(target, layout.mounts) : undefined;
    const folder = around && folders.find(({ root }) => contains(root, around.source));
    if (folder) work(folder, relative(layout.home, target));
  };
  for (const { source, target } of layout.mounts) {
    prepare(target, (folder, path) => {
      const stat = statSync(source, { throwIfNoEntry: false });
      if (!stat) clearLink(folder, path);
      else if (stat.isDirectory()) folder.makeDir(path);
      else if (!folder.stat(path)?.isFile()) folder.write(path, '');
    });
  }
  for (const target of layout.hidden) prepare(target, clearLink);
  for (const link of layout.links) {
    prepare(link.path, (folder, path) => {
      // Running sessions of this home may be using it.
      if (folder.readLink(path) === link.to) return;
      clearLink(folder, path);
      folder.moveAside(path);
    });
  }
}

function clearLink(folder: Folder, path: string): void {
  folder.makeDir(dirname(path));
  if (folder.stat(path)?.isSymbolicLink()) folder.unlink(path);
}

function mountAround(path: string, mounts: Mount[]): Mount | undefined {
  return mounts
    .filter(({ target }) => isBelow(target, path))
    .sort((a, b) => a.target.length - b.target.length)
    .at(-1);
}

function isBelow(folder: string, path: string): boolean {
  return path !== folder && contains(folder, path);
}
