import type { Row } from './row.ts';

/** Each is loaded only when it is taken, since it needs the isolation that the tests have. */
export const MEASURES: Record<string, () => Promise<Row[]>> = {
  start: async () => (await import('./start.ts')).measureStart(),
  containers: async () => (await import('./start.ts')).measureContainerStart(),
  proxy: async () => (await import('./proxy.ts')).measureProxy(),
  keys: async () => (await import('./keys.ts')).measureKeys(),
  memory: async () => (await import('./memory.ts')).measureMemory(),
  day: async () => (await import('./day.ts')).measureDay(),
  listing: async () => (await import('./listing.ts')).measureListing(),
  terminal: async () => (await import('./terminal.ts')).measureTerminal(),
  flood: async () => (await import('./terminal.ts')).measureFloodMemory(),
  managers: async () => (await import('./managers.ts')).measureManagers(),
  checkpoint: async () => {
    const { checkpoint: ours, gitStatus: peers } = await (await import('./checkpoint.ts')).measureCheckpoint();
    return [{ measure: 'a checkpoint in 50,000 files', peer: '`git status`', unit: 'ms', ours, peers, atMost: 3 }];
  },
};
