import { measureCheckpoint } from './checkpoint.ts';
import { measureDay } from './day.ts';
import { measureListing } from './listing.ts';
import { measureMemory } from './memory.ts';
import { measureProxy } from './proxy.ts';
import type { Row } from './row.ts';
import { measureContainerStart, measureStart } from './start.ts';
import { measureTerminal } from './terminal.ts';

export const MEASURES: Record<string, () => Promise<Row[]>> = {
  start: measureStart,
  containers: measureContainerStart,
  proxy: measureProxy,
  memory: measureMemory,
  day: measureDay,
  listing: measureListing,
  terminal: measureTerminal,
  checkpoint: async () => {
    const { checkpoint: ours, gitStatus: peers } = await measureCheckpoint();
    return [{ measure: 'a checkpoint in 50,000 files', peer: '`git status`', unit: 'ms', ours, peers, atMost: 3 }];
  },
};
