import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Mount } from '../../base/mounts.ts';

/** How Node is started in a container. */
export interface GuestNode {
  command: string[];
  mounts: Mount[];
}

export const IMAGE_NODE: GuestNode = { command: ['node'], mounts: [] };

const DIR = '/run/sandmux-node';

/** The Node that runs sandmux, with its own loader and libraries, so that it runs in any image. Only on Linux. */
export function hostNode(): GuestNode | undefined {
  if (process.platform !== 'linux') return undefined;
  const mapped = readFileSync('/proc/self/maps', 'utf8').matchAll(/ (\/.*\.so(\.\d+)*)$/gm);
  const libraries = [...new Set([...mapped].map(([, path = '']) => path))];
  // The loader asks for libstdc++.so.6, where the mapped file is libstdc++.so.6.0.30.
  const inside = (path: string): string => `${DIR}/${basename(path).replace(/(\.so\.\d+)\..*/, '$1')}`;
  const loader = libraries.find((path) => basename(path).startsWith('ld-'));
  return {
    command: [...(loader ? [inside(loader), '--library-path', DIR] : []), `${DIR}/node`],
    mounts: [
      { source: process.execPath, target: `${DIR}/node`, writable: false },
      ...libraries.map((source) => ({ source, target: inside(source), writable: false })),
    ],
  };
}
