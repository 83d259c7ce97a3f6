import { createHash } from 'node:crypto';

/** Which of the agent's conversations a session is in. The record keeps it for the next start. */
export interface ConversationPlan {
  /** Absent until the agent has told it, where the agent or the user chooses. */
  id?: string;
  /** Whether anything has been said in it. */
  used?: boolean;
  /** The digest of the instruction that it began with. */
  instruction?: string;
  /** The instruction has changed since, and the agent cannot take the new one. */
  staleInstruction?: boolean;
}

/** The folder of the run folder in which an agent notes its conversation, and the note's name. */
export const NOTE = { folder: 'conversation', file: 'note.json' };

/** An id comes from a sandbox, and goes into arguments and file names. */
export function isConversationId(id: unknown): id is string {
  return typeof id === 'string' && /^[\da-f]{8}[\da-f-]{20,28}$/.test(id);
}

export function instructionDigest(text: string | null | undefined): string | undefined {
  return text ? createHash('sha256').update(text).digest('hex') : undefined;
}
