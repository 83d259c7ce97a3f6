import { join } from 'node:path';
import type { Entry } from '../agents/replies/format.ts';
import { TRANSCRIPT_FORMATS } from '../agents/replies/formats.ts';
import { firstWords, Transcript } from '../agents/replies/transcript.ts';
import { findAgent } from '../agents/table.ts';
import { type Env, pickEnv } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { contains, dataDir, realPath, runDirOf } from '../base/paths.ts';
import { looksSecret } from '../base/secrets.ts';
import { maskSecrets } from '../home/mask.ts';
import { isConversationId } from '../pipeline/conversation.ts';
import { historyAt, type TranscriptPlace } from '../pipeline/resume/history.ts';
import type { Session } from '../records/session.ts';
import { readLaunchSummary } from './launch-summary.ts';

const TOOL_CHARACTERS = 200;

/** `undefined` where sandmux cannot read the session's conversations. */
export function transcriptPlaceOf(session: Session, env: Env): TranscriptPlace | undefined {
  const summary = readLaunchSummary(session, env);
  if (summary?.transcript) return TRANSCRIPT_FORMATS.has(summary.transcript.format) ? summary.transcript : undefined;
  // The summaries of 0.1.0 name the home only as a mount.
  const homes = join(realPath(dataDir(env)), 'homes');
  const root = summary?.mounts.find(({ source }) => contains(homes, source) && source.endsWith('/home'))?.source;
  const agent = findAgent(session.agent);
  const [below, format] = [agent?.interaction.conversations?.historyDir, agent?.entry.transcript_format];
  return root && below && format && session.state.conversation ? { root, below, format } : undefined;
}

/** `undefined` until the session is in a conversation. */
export function transcriptAt(place: TranscriptPlace, { state }: Session): Transcript | undefined {
  const id = state.conversation?.id;
  return isConversationId(id) ? new Transcript(place.format, historyAt(place), id) : undefined;
}

/** Blots out the session's keys, as far as the caller's environment and its live credential files tell them. */
export function withoutKeys(text: string, session: Session, env: Env): string {
  const { id, agent } = session;
  const given = [
    ...(readLaunchSummary(session, env)?.variables ?? []),
    ...(findAgent(agent)?.signIn.keyVariables ?? []),
  ];
  const variables = pickEnv(env, (name) => given.includes(name) && !env[name]?.startsWith('/'));
  const secretNames = Object.keys(variables).filter((name) => looksSecret(name, variables[name] ?? ''));
  const known = { agents: agent ? [agent] : [], env: variables, secretNames, runDir: runDirOf(env, id) };
  return maskSecrets(text.split('\n'), known).join('\n');
}

/** Puts the conversation before the log of an agent that keeps none of it in the scrollback. */
export function withConversation(log: string, session: Session, env: Env): string {
  const place = transcriptPlaceOf(session, env);
  if (!place || TRANSCRIPT_FORMATS.get(place.format)?.isInScrollback) return log;
  let conversation: string;
  try {
    conversation = withoutKeys((transcriptAt(place, session)?.entries() ?? []).map(show).join('\n\n'), session, env);
  } catch (error) {
    conversation = `[The transcript cannot be read: ${describeError(error)}]`;
  }
  return conversation ? `${conversation}\n\n--- the screen ---\n${log}` : log;
}

function show({ kind, text }: Entry): string {
  if (kind === 'gap') return '[The conversation is too long to show from its start.]';
  if (kind === 'tool') return `[${firstWords(text, TOOL_CHARACTERS)}]`;
  return kind === 'prompt' ? text.replace(/^/gm, '> ') : text;
}
