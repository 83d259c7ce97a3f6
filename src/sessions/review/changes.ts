import type { Env } from '../../base/env.ts';
import { capture } from '../../git/checkpoints/capture.ts';
import { lastStep } from '../../git/checkpoints/checkpoints.ts';
import type { Range } from '../../git/checkpoints/diff.ts';
import { withStoreLock, type Store } from '../../git/checkpoints/store.ts';
import { wholeRange } from '../../git/checkpoints/survey.ts';
import type { Session } from '../../records/session.ts';
import { settle } from './open.ts';

/** All that a session changed, or what its last turn did. */
export type Extent = 'all' | 'turn';

export async function rangeOf(session: Session, store: Store, extent: Extent, env: Env): Promise<Range> {
  if (extent === 'all') return wholeRange(store);
  if (session.site) return (await import('../site-work/exchange.ts')).fetchTurn(session, env, store);
  await settle(session);
  const now = await withStoreLock(store, () => capture(store));
  const step = lastStep(store, now);
  return { from: (step?.before ?? now).tree, to: (step?.after ?? now).tree };
}
