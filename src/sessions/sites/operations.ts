// The site's side of the operations in remote.ts.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { array, boolean, enum as oneOf, number, object, void as nothing } from 'zod/mini';
import { errorCode } from '../../base/errors.ts';
import { filesDir } from '../../records/paths.ts';
import { readSession } from '../../records/read.ts';
import { type KeyedPrompt, SEND } from '../../sites/link/outbox.ts';
import { type AnyOperation, operation, sessionAt } from '../../sites/operation.ts';
import { text } from '../../sites/snapshot.ts';
import { readLastReply } from '../answer.ts';
import { hibernateSession, wakeSession } from '../hibernation.ts';
import { readHosts, readLogs, readLogsWithConversation } from '../logs.ts';
import { queuePrompt, sendPrompt } from '../prompts.ts';
import { renameSession } from '../rename.ts';
import { stopSession } from '../stop.ts';
import { markSeen } from './terminal-at-site.ts';

export const stopAtSite = operation('stop', nothing(), async (_: null, { env, id }) => {
  const session = readSession(env, id);
  if (session) await stopSession(session, env);
});

/** The link sends a prompt again where it has not heard the answer. An empty file for each key says which have come. */
const sendAtSite = operation(SEND.name, SEND.result, async (prompt: KeyedPrompt, at) => {
  const { env, id } = at;
  const session = sessionAt(at);
  const mark = join(filesDir(env, id), `prompt-${encodeURIComponent(prompt.key)}`);
  try {
    writeFileSync(mark, '', { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return { queued: true };
    throw error;
  }
  try {
    // One that has stopped meanwhile keeps the prompt for its restart.
    if (session.running) return await sendPrompt(env, session, prompt.text);
    queuePrompt(env, id, prompt.text);
    return { queued: true };
  } catch (error) {
    // A system error comes from writing the prompt, and one of sandmux's own from waking the session afterwards.
    if (errorCode(error)) rmSync(mark, { force: true });
    throw error;
  }
});

export const hibernateAtSite = operation('hibernate', nothing(), async (options: { isWatched: boolean }, at) => {
  await markSeen(sessionAt(at), options.isWatched, at.env);
  await hibernateSession(sessionAt(at), at.env);
});

export const wakeAtSite = operation('wake', nothing(), async (until: 'launched' | 'ready', at) => {
  await wakeSession(sessionAt(at), at.env, until);
});

export const renameAtSite = operation('rename', nothing(), async (name: string, at) => {
  await renameSession(sessionAt(at), name, at.env);
});

export const logsAtSite = operation('logs', text, ({ conversation }: { conversation: boolean }, at) =>
  (conversation ? readLogsWithConversation : readLogs)(sessionAt(at), at.env),
);

const logEntry = object({
  ...{ host: text, port: number(), outcome: oneOf(['allowed', 'refused', 'failed']), connections: number() },
  ...{ bytesSent: number(), bytesReceived: number(), firstAt: text, lastAt: text },
});

export const hostsAtSite = operation('hosts', array(logEntry), (_: null, at) => readHosts(sessionAt(at), at.env));

export const replyAtSite = operation('reply', object({ text, isOvertaken: boolean() }), (_: null, at) =>
  readLastReply(sessionAt(at), at.env),
);

export const sessionOperations: AnyOperation[] = [
  ...[stopAtSite, sendAtSite, hibernateAtSite, wakeAtSite, renameAtSite],
  ...[logsAtSite, hostsAtSite, replyAtSite],
];
