import { loadRuntime } from '../../runtimes/table.ts';
import { guardOwnPlaces } from '../own-places.ts';
import { isSandboxed, type Stage, withWarnings } from '../plan.ts';

/** The last stage: the runtime adds its own part, and what all the mounts together would give away is covered. */
export const completeForRuntime: Stage = async (plan, { env }) => {
  const runtime = await loadRuntime(plan.runtime);
  const usesImage = plan.runtime === 'podman' || plan.runtime === 'docker';
  const spec = { ...plan, image: usesImage ? (plan.settings.image ?? null) : null };
  const { warnings = [], network, ...part } = await runtime.complete(spec, env);
  const completed = withWarnings({ ...spec, ...part, network: { ...plan.network, ...network } }, ...warnings);
  return isSandboxed(plan) ? guardOwnPlaces(completed, env) : completed;
};
