import type { Row } from './row.ts';

/** Each is loaded only when it is taken, since it needs the isolation that the tests have. */
export const MEASURES: Record<string, () => Promise<Row[]>> = {
  start: async () => (await import('./start.ts')).measureStart(),
  ready: async () => (await import('./ready.ts')).measureReady(),
  containers: async () => (await import('./start.ts')).measureContainerStart(),
  worktrees: async () => (await import('./worktrees.ts')).measureWorktrees(),
  'large-worktrees': async () => (await import('./worktrees.ts')).measureWorktrees({ copies: 5, rounds: 3 }),
  untracked: async () => (await import('./untracked.ts')).measureUntracked(),
  removal: async () => (await import('./removal.ts')).measureRemoval(),
  proxy: async () => (await import('./proxy.ts')).measureProxy(),
  keys: async () => (await import('./keys.ts')).measureKeys(),
  memory: async () => (await import('./memory.ts')).measureMemory(),
  hibernation: async () => (await import('./hibernation.ts')).measureHibernation(),
  day: async () => (await import('./day.ts')).measureDay(),
  listing: async () => (await import('./listing.ts')).measureListing(),
  terminal: async () => (await import('./terminal.ts')).measureTerminal(),
  flood: async () => (await import('./terminal.ts')).measureFloodMemory(),
  managers: async () => (await import('./managers.ts')).measureManagers(),
  sites: async () => (await import('./sites.ts')).measureSsh(),
  cluster: async () => (await import('./sites.ts')).measureClusterStart(),
  fleet: async () => (await import('./fleet.ts')).measureFleet(),
  checkpoint: async () => {
    const { checkpoint: ours, gitStatus: peers } = await (await import('./checkpoint.ts')).measureCheckpoint();
    return [{ measure: 'a checkpoint in 50,000 files', peer: '`git status`', unit: 'ms', ours, peers, atMost: 3 }];
  },
};
