import { describeError } from '../base/errors.ts';
import { sweep } from '../records/sweep.ts';
import { ticketIds } from '../records/tickets.ts';
import { warn } from './output.ts';

const told = new Set<string>();

/** Clears up after ended sessions, and warns once of each thing that could not be done, such as saving a home. */
export async function sweepAndWarn(): Promise<void> {
  for (const problem of [...(await sweep(process.env)), ...(await keepQueueGoing())]) {
    if (!told.has(problem)) warn(problem);
    told.add(problem);
  }
}

async function keepQueueGoing(): Promise<string[]> {
  try {
    if (ticketIds(process.env).length > 0) await (await import('../records/queue.ts')).reviveQueue(process.env);
    return [];
  } catch (error) {
    return [`queued sessions cannot start: ${describeError(error)}`];
  }
}
