import type { Feature } from './core/feature.ts';
import type { Handover } from './core/handover.ts';
import type { SupervisedSession } from './core/session.ts';
import { keepOnClaim } from './features/hibernation/claim-archive.ts';
import { keepLasting } from './features/hibernation/lasting.ts';
import { archiveOf, withRamDisks } from './features/hibernation/ram-disks.ts';

/** What a supervisor needs where it may be relaunched. They go before all other features, and so end after them. */
export function featuresAtSite(session: SupervisedSession, { lasting }: Handover): Feature[] {
  const ramDisks: Feature = () => {
    const cleanup = keepOnClaim(session, archiveOf(session.plan.runDir), lasting !== undefined);
    if (!session.wasAsleep) session.plan = withRamDisks(session.plan);
    return cleanup;
  };
  return session.plan.runtime === 'pod' ? [keepLasting, ramDisks] : [keepLasting];
}
