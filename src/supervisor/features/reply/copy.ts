import type { Feature } from '../../core/feature.ts';

/** Copies the conversation that the session adopts into its own history. */
export const conversationCopy: Feature = async (session) => {
  const { conversation } = session.state;
  if (!conversation?.copyOf) return;
  (await import('../../../pipeline/resume/copy.ts')).makeCopy(session.plan, session.env);
  session.update({ conversation: { ...conversation, copyOf: undefined } });
};
