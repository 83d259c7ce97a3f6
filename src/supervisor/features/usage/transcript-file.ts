import type { Transcripts } from '../../../agents/transcripts.ts';
import type { SavedHistory } from '../../../pipeline/resume/history.ts';
import { Skimmer } from '../../../usage/skimmer.ts';
import { type RequestUsage, totalTokens } from '../../../usage/tokens.ts';

export interface LoggedRequest {
  id: string;
  /** By `Date.now()`. */
  at: number;
  usage: RequestUsage;
}

const PIECE_BYTES = 256 * 1024;

/** One file of a transcript, read on from where the last reading stopped. */
export class TranscriptFile {
  private offset = 0;
  private model: unknown;
  private found: LoggedRequest[] = [];
  private readonly skimmer: Skimmer;

  constructor(
    private readonly history: SavedHistory,
    private readonly path: string,
    private readonly transcripts: Transcripts,
  ) {
    this.skimmer = new Skimmer(transcripts.shape, (line) => this.take(line));
  }

  /** Leaves only the last piece to be read, whose requests an agent may repeat. */
  skipOld(): void {
    this.offset = Math.max(0, this.history.size(this.path) - PIECE_BYTES);
  }

  /** The requests in the next piece. `undefined` at the end of the file. */
  readOn(): LoggedRequest[] | undefined {
    // It has been written anew. The requests that were counted are known by their ids.
    if (this.history.size(this.path) < this.offset) this.offset = 0;
    if (this.offset === 0) this.skimmer.reset();
    const piece = this.history.readPart(this.path, this.offset, PIECE_BYTES);
    if (!piece?.length) return undefined;
    this.offset += piece.length;
    this.found = [];
    for (const [index, part] of piece.toString('latin1').split('\n').entries()) {
      if (index > 0) this.skimmer.reset();
      this.skimmer.feed(part);
    }
    return this.found;
  }

  private take(line: unknown): void {
    const { model, request } = this.transcripts.read(line, this.model);
    this.model = model ?? this.model;
    if (!request || totalTokens(request.usage) === 0) return;
    const { id, timestamp, usage } = request;
    if ((typeof id !== 'string' && typeof id !== 'number') || typeof timestamp !== 'string') return;
    this.found.push({ id: String(id).slice(0, 100), at: Date.parse(timestamp), usage });
  }
}
