import type { Feature } from '../../core/feature.ts';

/** Counts the session's tokens: from the answers that pass through the broker, or else from the agent's transcript. */
export const usage: Feature = async (session) => {
  const { plan, events } = session;
  if (plan.agents.length === 0 || plan.trialDir) return undefined;
  const tally = new (await import('./tally.ts')).Tally(session);
  const finishAnswers = (await import('./answers.ts')).countAnswers(session, tally);
  const follower = plan.transcript && new (await import('./transcript-follower.ts')).TranscriptFollower(session, tally);
  if (plan.uncounted?.length) {
    // Only a session in a window shows when it begins to work.
    if (session.name === undefined) events.once('started', () => tally.noteGap());
    else events.on('status', (status) => status === 'working' && tally.noteGap());
  }
  return async () => {
    await finishAnswers();
    follower?.finish();
    await tally.settle();
  };
};
