// A fork may get a place of its own, so its conversation goes by way of the laptop.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { object, optional, string, type infer as Infer } from 'zod/mini';
import { writeAtomic } from '../../base/files.ts';
import { storeNote } from '../../git/checkpoints/store.ts';
import type { ConversationPlan } from '../../pipeline/conversation.ts';
import { historyAt } from '../../pipeline/resume/history.ts';
import { operation, sessionAt } from '../../sites/operation.ts';
import { findConversation } from '../fork-conversation.ts';

const copied = object({ id: string(), path: string(), text: string(), instruction: optional(string()) });

export type CopiedConversation = Infer<typeof copied>;

/** On the laptop, for a fork that has to wait for its place. */
export const conversationNote = storeNote('forked-conversation', () => copied);

export const readConversation = operation('read-conversation', optional(copied), async (_: null, at) => {
  const session = sessionAt(at);
  const found = await findConversation(session, at.env);
  if (!found) return undefined;
  const { place, copying, path, id, instruction } = found;
  const same = { id, dir: session.dir };
  return { id, instruction, path: copying.path(same), text: copying.text(historyAt(place), path, same) };
});

/** Keeps it below `dir`, for the fork's supervisor to copy into its home. */
export function keepConversation({ id, path, text, instruction }: CopiedConversation, dir: string): ConversationPlan {
  const root = join(dir, 'conversation');
  writeAtomic(join(root, join('/', path)), text);
  return { id: randomUUID(), used: true, instruction, copyOf: { root, below: '.', id } };
}
