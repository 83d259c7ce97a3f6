import { isSandboxed } from '../../pipeline/plan.ts';
import type { Feature } from '../feature.ts';
import { SequenceFilter } from './sequence-filter.ts';

/** Keeps a sandbox's output from acting outside its own pane. A host session could reach all that anyway. */
export const outputFilter: Feature = ({ plan, terminal }) => {
  const filter = new SequenceFilter({ clipboard: plan.settings.clipboard });
  if (isSandboxed(plan)) terminal?.filter((data) => filter.push(data));
};
