import { createHash } from 'node:crypto';
import { Folder } from '../base/folder.ts';
import { runSubfolder } from '../base/paths.ts';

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
  /** Set until the conversation has been copied from that one. */
  copyOf?: ConversationSource;
}

/** Where an agent keeps its conversations. Only the links in `root` are the user's own. */
export interface HistoryPlace {
  root: string;
  below: string;
}

export interface ConversationSource extends HistoryPlace {
  id: string;
}

/** The folder of the run folder in which an agent notes its conversation, and the note's name. */
export const NOTE = { folder: 'conversation', file: 'note.json' };
const MAX_NOTE_BYTES = 64 * 1024;

/** An id comes from a sandbox, and goes into arguments and file names. */
export function isConversationId(id: unknown): id is string {
  return typeof id === 'string' && /^[\da-f]{8}[\da-f-]{20,28}$/.test(id);
}

/** The conversation that the agent has last noted in the session's run folder. */
export function notedConversation(runDir: string): string | undefined {
  try {
    const note = new Folder(runSubfolder(runDir, NOTE.folder)).readPart(NOTE.file, 0, MAX_NOTE_BYTES)?.toString() ?? '';
    const id = (JSON.parse(note) as { session_id?: unknown }).session_id;
    return isConversationId(id) ? id : undefined;
  } catch {
    return undefined;
  }
}

export function instructionDigest(text: string | null | undefined): string | undefined {
  return text ? createHash('sha256').update(text).digest('hex') : undefined;
}
