import { sweep } from '../records/sweep.ts';
import { warn } from './output.ts';

const told = new Set<string>();

/** Clears up after ended sessions, and warns once of each thing that could not be done, such as saving a home. */
export async function sweepAndWarn(): Promise<void> {
  for (const problem of await sweep(process.env)) {
    if (!told.has(problem)) warn(problem);
    told.add(problem);
  }
}
