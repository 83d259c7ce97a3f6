import { isSandboxed } from '../../../runtimes/traits.ts';
import type { Feature } from '../../core/feature.ts';
import { type Permissions, SequenceFilter } from './sequence-filter.ts';

/** Keeps a sandbox's output from acting outside its own pane. A host session could reach all that anyway. */
export const outputFilter: Feature = ({ plan, terminal }) => {
  if (isSandboxed(plan)) terminal?.filter(createOutputFilter({ clipboard: plan.settings.clipboard }));
};

export function createOutputFilter(permissions: Permissions): (data: Buffer) => Buffer {
  const filter = new SequenceFilter(permissions);
  return (data) => filter.push(data);
}
