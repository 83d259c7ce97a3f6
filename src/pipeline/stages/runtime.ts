import { loadRuntime } from '../../runtimes/table.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { guardOwnPlaces } from '../own-places.ts';
import { type Stage, withWarnings } from '../plan.ts';

/** The runtime adds its own part, and what all the mounts together would give away is covered. */
export const completeForRuntime: Stage = async (plan, { env }) => {
  const runtime = await loadRuntime(plan.runtime);
  const spec = { ...plan, image: runtime.traits.hasHostPrograms ? null : (plan.settings.image ?? null) };
  const { warnings = [], network, ...part } = await runtime.complete(spec, env);
  const completed = withWarnings({ ...spec, ...part, network: { ...plan.network, ...network } }, ...warnings);
  return isSandboxed(plan) ? guardOwnPlaces(completed, env) : completed;
};
