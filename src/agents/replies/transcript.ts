import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { printable } from '../../base/text.ts';
import type { Entry, SavedHistory } from './format.ts';
import { TRANSCRIPT_FORMATS } from './formats.ts';

export interface LastReply {
  text: string;
  /** Whether a prompt or a tool call has come after it, so that it is not the end of the latest turn. */
  isOvertaken: boolean;
}

/** An agent writes its transcript a moment after it shows that the turn is over. */
const WRITTEN_MS = { usually: 250, atLatest: 3000 };

/** One conversation of an agent's, as it is on the disk at each call. All its text is safe to print. */
export class Transcript {
  constructor(
    private readonly format: string,
    private readonly history: SavedHistory,
    private readonly id: string,
  ) {}

  /** Oldest first. */
  entries(): Entry[] {
    return [...this.newestFirst()].reverse();
  }

  /** What the agent last said with no tool call in between. */
  lastReply(): LastReply | undefined {
    const parts: string[] = [];
    let isOvertaken = false;
    for (const { kind, text } of this.newestFirst()) {
      if (kind === 'reply') parts.push(text);
      else if (parts.length > 0) break;
      else isOvertaken = true;
    }
    return parts.length > 0 ? { text: parts.reverse().join('\n\n'), isOvertaken } : undefined;
  }

  /** Like `lastReply`, for a turn that ended at that time, by `Date.now()`, and may still have to be written. */
  async replyAfter(endedAt: number): Promise<LastReply | undefined> {
    const isFresh = (ms: number): boolean => Math.abs(Date.now() - endedAt) < ms;
    if (isFresh(WRITTEN_MS.usually)) await delay(WRITTEN_MS.usually);
    for (; isFresh(WRITTEN_MS.atLatest); await delay(WRITTEN_MS.usually)) {
      try {
        const reply = this.lastReply();
        if (reply && !reply.isOvertaken) return reply;
      } catch {
        // A database may be read in the middle of a write. The last reading reports a fault that stays.
      }
    }
    return this.lastReply();
  }

  private *newestFirst(): Generator<Entry> {
    const format = TRANSCRIPT_FORMATS.get(this.format);
    const path = format?.find(this.id, this.history);
    if (!format || !path) return;
    for (const { kind, text } of format.entries(this.history, path)) yield { kind, text: cleaned(text) };
  }
}

function cleaned(text: string): string {
  return printable(stripVTControlCharacters(text.replace(/\r\n?/g, '\n')))
    .replace(/^\s*\n/, '')
    .trimEnd();
}

/** The start of a text as one line of at most that many characters. */
export function firstWords(text: string, length: number): string {
  const characters = [
    ...text
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, 2 * length + 2),
  ];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}
