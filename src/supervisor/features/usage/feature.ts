import type { Feature } from '../../core/feature.ts';
import { countAnswers } from './answers.ts';
import { Tally } from './tally.ts';
import { TranscriptFollower } from './transcript-follower.ts';

/** Counts the session's tokens: from the answers that pass through the broker, or else from the agent's transcript. */
export const usage: Feature = (session) => {
  const { plan, events } = session;
  const tally = new Tally(session);
  const finishAnswers = countAnswers(session, tally);
  const follower = plan.transcript && new TranscriptFollower(session, tally);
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
