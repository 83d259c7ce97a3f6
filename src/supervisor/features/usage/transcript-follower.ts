import { setTimeout as delay } from 'node:timers/promises';
import { agentOf } from '../../../agents/table.ts';
import type { Transcripts } from '../../../agents/transcripts.ts';
import { describeError } from '../../../base/errors.ts';
import { isConversationId, notedConversation } from '../../../pipeline/conversation.ts';
import { historyOf, type SavedHistory } from '../../../pipeline/resume/history.ts';
import { listSessions } from '../../../records/list.ts';
import { type RequestUsage, totalTokens } from '../../../usage/tokens.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Tally } from './tally.ts';
import { type LoggedRequest, TranscriptFile } from './transcript-file.ts';

const LOOK_EVERY_MS = 1000;
/** An agent writes its transcript a moment after it shows that the turn is over. */
const LAST_WRITE_MS = 250;
/** How much later than the agent the status may be. */
const STATUS_LAG_MS = 2000;
/** A sandbox wrote the files, so there is a bound on their number, on what one look reads, and on what is remembered. */
const MAX = { files: 200, piecesInLook: 16, piecesAtEnd: 256, requests: 5000 };

/**
 * Counts the requests in the transcript of the session's own conversation. Those from before this start, or from before
 * the session moved to the conversation, were counted by whoever made them. An idle session's is not looked at.
 */
export class TranscriptFollower {
  private conversation: string | undefined;
  private since = Date.now();
  private lookedAt = this.since;
  private timer?: NodeJS.Timeout;
  private readonly files = new Map<string, TranscriptFile>();
  private readonly seen = new Map<string, RequestUsage>();
  private readonly transcripts: Transcripts;
  private readonly history: SavedHistory;

  constructor(
    private readonly session: Supervised,
    private readonly tally: Tally,
  ) {
    const { plan, env, events } = session;
    const conversations = agentOf(plan)?.interaction.conversations;
    if (!conversations?.transcripts) throw new Error(`${plan.agent} has no transcript that can be read`);
    this.transcripts = conversations.transcripts;
    this.history = historyOf(plan, conversations, env);
    if (plan.conversation?.used) this.findFiles(plan.conversation.id);
    for (const file of this.files.values()) file.skipOld();
    events.once('started', () => this.look());
    events.on('status', (status, previous) => {
      if (status === 'working') this.lookedAt = Math.max(this.lookedAt, Date.now() - STATUS_LAG_MS);
      this.look();
      if (previous === 'working' && this.files.size > 0) tally.waitFor(delay(LAST_WRITE_MS).then(() => this.look()));
    });
  }

  finish(): void {
    this.look(MAX.piecesAtEnd);
    clearTimeout(this.timer);
  }

  private look(pieces = MAX.piecesInLook): void {
    const { session } = this;
    const { status, since } = session.state;
    let hasMore = false;
    try {
      const id =
        notedConversation(session.plan.runDir) ?? session.state.conversation?.id ?? session.plan.transcript?.id;
      if (this.conversation && id && !isSame(id, this.conversation)) this.leaveConversation();
      this.findFiles(id);
      hasMore = this.read(pieces);
    } catch (error) {
      session.warn(`The transcript could not be read, so some tokens are not counted: ${describeError(error)}`);
    }
    this.lookedAt = Date.now();
    clearTimeout(this.timer);
    const isActive = ['starting', 'working'].includes(status) || Date.now() - Date.parse(since) < STATUS_LAG_MS;
    if (hasMore || isActive) this.timer = setTimeout(() => this.look(), LOOK_EVERY_MS).unref();
  }

  private leaveConversation(): void {
    this.findFiles(this.conversation);
    this.read(MAX.piecesInLook);
    this.files.clear();
    this.since = this.lookedAt;
  }

  private findFiles(id: string | undefined): void {
    if (!isConversationId(id)) return;
    this.conversation = id;
    for (const path of this.transcripts.files(id, this.history)) {
      if (this.files.has(path) || this.files.size >= MAX.files) continue;
      this.files.set(path, new TranscriptFile(this.history, path, this.transcripts));
    }
  }

  /** Returns whether more may be left. */
  private read(pieces: number): boolean {
    for (const file of this.files.values()) {
      for (let requests; (requests = file.readOn());) {
        this.count(requests);
        if (--pieces === 0) return true;
      }
    }
    return false;
  }

  private count(requests: LoggedRequest[]): void {
    const equivalent = !this.transcripts.billedWith.some((name) => this.session.plan.env[name]);
    let sharedUntil: number | undefined;
    for (const { id, at, usage } of requests) {
      const counted = this.seen.get(id);
      if (counted && totalTokens(counted) >= totalTokens(usage)) continue;
      this.seen.set(id, usage);
      if (this.seen.size > MAX.requests) this.seen.delete(this.seen.keys().next().value ?? '');
      if (!(at >= this.since)) continue;
      if (at > (sharedUntil ??= this.sharedUntil())) this.tally.count(usage, { equivalent, counted });
      else this.tally.noteGap();
    }
  }

  /** Until when another session has been in the same conversation. Nothing tells its requests from this one's. */
  private sharedUntil(): number {
    const { env, plan } = this.session;
    const ends = listSessions(env).sessions.map(({ id, running, state }) => {
      const other = id === plan.id ? undefined : state.conversation?.id;
      if (!other || !isSame(other, this.conversation ?? '')) return 0;
      return running ? Infinity : Date.parse(state.since);
    });
    return Math.max(0, ...ends);
  }
}

/** An agent may show only the start of an id. */
function isSame(first: string, second: string): boolean {
  return first.startsWith(second) || second.startsWith(first);
}
