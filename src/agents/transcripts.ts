import type { Shape } from '../usage/skimmer.ts';
import type { RequestUsage } from '../usage/tokens.ts';

/** The folder in which an agent keeps its conversations. Paths are relative to it. */
export interface History {
  list(path: string): string[];
}

/** What one line of a transcript says. */
export interface TranscriptEntry {
  /** The model from here on, for an agent that names it on a line of its own. */
  model?: unknown;
  /** Lines with the same `id` are about one request, and the last has its final counts. */
  request?: { id: unknown; timestamp: unknown; usage: RequestUsage };
}

/** How to count an agent's tokens where its requests do not pass through the broker. Files have one object a line. */
export interface Transcripts {
  /** A conversation's files, relative to its `historyDir`. `id` may be only the start of the conversation's id. */
  files(id: string, history: History): string[];
  /** What `read` needs of a line. */
  shape: Shape;
  read(line: unknown, model: unknown): TranscriptEntry;
  /** Variables that show use to be billed. Without any, the cost counts as a subscription's equivalent. */
  billedWith: string[];
  /** Those of its `otherUses` that hold a conversation too, only without a screen. */
  headless: string[];
}

/** The paths of all that these folders hold. */
export function inside(history: History, folders: string[]): string[] {
  return folders.flatMap((folder) => history.list(folder).map((name) => `${folder}/${name}`));
}
