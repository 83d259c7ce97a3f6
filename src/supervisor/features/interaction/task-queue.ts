import { dropTicket, ticketIds } from '../../../records/tickets.ts';
import type { Supervised } from '../../core/feature.ts';

const LOOK_EVERY_MS = 2000;

/** From here on the session is not started again by the queue of `max_working`, whatever becomes of it. */
export function leaveTaskQueue(session: Supervised): void {
  if (!session.state.beforeFirstTurn) return;
  dropTicket(session.env, session.plan.id);
  session.update({ beforeFirstTurn: undefined });
}

/** Replaces the queue's runner if it has been killed. An idle session stops looking when nothing is queued. */
export function guardTaskQueue(session: Supervised): void {
  let timer: NodeJS.Timeout | undefined;
  const look = async (): Promise<void> => {
    const isWanted = ticketIds(session.env).length > 0;
    if (isWanted || session.state.status === 'working') lookSoon();
    if (isWanted && !session.endedBy) await (await import('../../../records/queue.ts')).reviveQueue(session.env);
  };
  const lookSoon = (): void => {
    clearTimeout(timer);
    // Any command reports what keeps the runner from starting.
    timer = setTimeout(() => void look().catch(() => undefined), LOOK_EVERY_MS).unref();
  };
  if (session.plan.agent) session.events.on('status', lookSoon);
}
