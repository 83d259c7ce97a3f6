import { void as nothing } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import type { Session } from '../../records/session.ts';
import { operation } from '../../sites/operation.ts';
import { type Report, reportOn } from '../../sites/snapshot.ts';
import { watchSessions } from '../watch.ts';

/** A prompt can leave the queue with no change of the state. */
const QUEUES_EVERY_MS = 250;

/** Sends a `Report` on all sessions as a note, and then one on those that change, until the caller hangs up. */
export const watchAtSite = operation('watch', nothing(), async (options: { dashboard: boolean }, at) => {
  const stop = watchReports(at.env, options, at.note);
  await at.hungUp;
  stop();
});

/** Gives the function that ends the watch. */
export function watchReports(
  env: Env,
  options: { dashboard: boolean },
  onReport: (report: Report) => void,
): () => void {
  let known: Map<string, string> | undefined;
  const queues = new Map<string, number>();
  const send = (ids: string[], complete = false): void => {
    const report = reportOn(env, ids);
    for (const id of ids) queues.delete(id);
    for (const { id, prompts } of report.snapshots) if (prompts?.length) queues.set(id, prompts.length);
    if (complete || ids.length > 0) onReport({ ...report, complete });
  };
  const onListing = ({ sessions }: { sessions: Session[] }): void => {
    const before = known;
    const now = (known = new Map(sessions.map(({ id, state }) => [id, JSON.stringify(state)])));
    const ids = new Set([...now.keys(), ...(before?.keys() ?? [])]);
    send(
      [...ids].filter((id) => now.get(id) !== before?.get(id)),
      !before,
    );
  };
  const watch = watchSessions(env, onListing, options);
  const timer = setInterval(() => {
    const { snapshots } = reportOn(env, [...queues.keys()]);
    send(snapshots.filter(({ id, prompts }) => prompts?.length !== queues.get(id)).map(({ id }) => id));
  }, QUEUES_EVERY_MS);
  return () => {
    clearInterval(timer);
    watch.close();
  };
}
