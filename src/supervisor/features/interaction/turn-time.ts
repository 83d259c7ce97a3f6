import type { Supervised } from '../../core/feature.ts';

/**
 * Adds up the time for which the session is `working`, and keeps `inTurn`. Returns what to call at its end, which may be
 * in a turn.
 */
export function timeTurns(session: Supervised): () => void {
  let began: number | undefined;
  const stop = (): void => {
    if (began === undefined) return;
    session.update({ workedSeconds: (session.state.workedSeconds ?? 0) + (performance.now() - began) / 1000 });
    began = undefined;
  };
  session.events.on('status', (status) => (status === 'working' ? (began = performance.now()) : stop()));
  session.events.on('status', (status) => {
    const isOver = status === 'idle' || (status === 'waiting' && session.state.failedTurn);
    if (status === 'working' && session.plan.agent && !session.state.inTurn) session.update({ inTurn: true });
    else if (isOver && session.state.inTurn && !session.endedBy) session.update({ inTurn: undefined });
  });
  return stop;
}
