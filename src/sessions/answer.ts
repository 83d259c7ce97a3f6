import type { LastReply } from '../agents/replies/transcript.ts';
import type { Env } from '../base/env.ts';
import { describeError, SandmuxError } from '../base/errors.ts';
import type { Session } from '../records/session.ts';
import { transcriptAt, transcriptPlaceOf, withoutKeys } from './conversation.ts';

/** The agent's last reply, whole and safe to print, in any state of the session. An error says why there is none. */
export async function readLastReply(session: Session, env: Env): Promise<LastReply> {
  if (session.site) return (await import('./sites/remote.ts')).readLastReply(session, env);
  const { name, program, state } = session;
  const seeLogs = `See its screen with \`sandmux logs ${name}\`.`;
  const place = transcriptPlaceOf(session, env);
  if (!place && state.status !== 'starting') {
    throw new SandmuxError(`${name} runs ${program}, and has no transcript that sandmux can read`, seeLogs);
  }
  const transcript = place && transcriptAt(place, session);
  const mayHaveJustEnded = state.status === 'idle' && state.conversation?.used;
  let reply: LastReply | undefined;
  try {
    reply = await transcript?.replyAfter(mayHaveJustEnded ? Date.parse(state.since) : 0);
  } catch (error) {
    throw new SandmuxError(`the transcript of ${name} cannot be read: ${describeError(error)}`, seeLogs);
  }
  if (reply) return { ...reply, text: withoutKeys(reply.text, session, env) };
  const isBusy = state.status === 'starting' || state.status === 'working';
  if (isBusy) throw new SandmuxError(`${name} has not replied yet`, `Wait for it with \`sandmux wait ${name}\`.`);
  throw new SandmuxError(`there is no reply in the transcript of ${name}`, seeLogs);
}

export async function readAnswer(session: Session, env: Env): Promise<string> {
  return (await readLastReply(session, env)).text;
}

/** For a caller that can do without a reply. */
export function findAnswer(session: Session, env: Env): Promise<string | undefined> {
  return readAnswer(session, env).catch((error: unknown) => {
    if (error instanceof SandmuxError) return undefined;
    throw error;
  });
}
