import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { runDirOf } from '../../base/paths.ts';
import { poll } from '../../base/poll.ts';
import { isAlive } from '../../base/process-identity.ts';
import { watchPath } from '../../base/watch-path.ts';
import { loadConfig } from '../../config/load.ts';
import { arrange, listSessions } from '../../records/list.ts';
import { recordsDir } from '../../records/paths.ts';
import { retireRunner } from '../../records/queue.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { dropTicket, readTicket, type Ticket, ticketIds, writeTicket } from '../../records/tickets.ts';
import { writeState } from '../../records/write.ts';
import { ownerOf } from '../../runtimes/run-dirs.ts';
import { withRecordsLock } from '../names.ts';
import { NoPlaceError, planQueued, startSession } from '../start.ts';
import { hasPlace } from './places.ts';

/** A session whose start has failed or been killed this often is left as it is, and gives way to the next. */
const MAX_STARTS = 5;
/** No file tells of a supervisor's death, or of a change of `max_working`. */
const LOOK_EVERY_MS = 1000;
/** A look reads every record, and working sessions write theirs often. */
const LEAST_PAUSE_MS = 100;

/** Starts queued sessions as places become free. It keeps nothing that is not in the records and tickets. */
export class QueueRunner {
  private readonly underWay = new Set<string>();
  private lastProblem = '';

  constructor(
    private readonly env: Env,
    private readonly say: (text: string) => void,
  ) {}

  /** Resolves when no ticket is left, or another runner has taken over. */
  async run(keeper: number): Promise<void> {
    let hasChanged = false;
    watchPath(recordsDir(this.env), () => (hasChanged = true));
    for (;;) {
      hasChanged = false;
      const hasStarted = await this.startNext().catch((error: unknown) => this.report(error));
      if (hasStarted) continue;
      if (this.underWay.size === 0 && (await retireRunner(this.env, keeper))) return;
      await delay(LEAST_PAUSE_MS);
      await poll(() => hasChanged, LOOK_EVERY_MS, LEAST_PAUSE_MS);
    }
  }

  private async startNext(): Promise<boolean> {
    const [session] = await this.queued();
    const ticket = session && readTicket(this.env, session.id);
    if (!session || !ticket) return false;
    const { id, name } = session;
    const { env } = ticket;
    // A runner that was killed may have handed it to a supervisor, which has yet to say so.
    const owner = ownerOf(runDirOf(env, id));
    if (this.underWay.has(id) || (owner && isAlive(owner))) return false;
    if (ticket.starts >= MAX_STARTS) {
      dropTicket(env, id);
      this.say(`${name} could not start, and is left out`);
      return true;
    }
    const { maxWorking = Infinity } = loadConfig(env);
    this.lastProblem = '';
    if (!hasPlace(session, listSessions(env).sessions, maxWorking, env)) return false;
    writeTicket(id, { ...ticket, starts: ticket.starts + 1 });
    this.say(`starting ${name}`);
    this.underWay.add(id);
    void this.start(session, ticket).finally(() => this.underWay.delete(id));
    // Once it holds its place, the slow part of its start goes on beside the next one's.
    await poll(() => !this.underWay.has(id) || !readSession(env, id)?.state.queued, Infinity, 10);
    return this.underWay.has(id);
  }

  /** Oldest first. It drops the tickets of sessions that have ended. */
  private async queued(): Promise<Session[]> {
    const queued: Session[] = [];
    for (const id of ticketIds(this.env)) {
      const ticket = readTicket(this.env, id);
      const env = ticket?.env ?? this.env;
      const session = ticket && readSession(env, id);
      if (!session?.running) {
        // Under the lock, since a ticket is written just before its record.
        await withRecordsLock(env, () => (readTicket(env, id) && readSession(env, id)?.running) || dropTicket(env, id));
      } else if (isDue(session)) queued.push(session);
    }
    return arrange(queued);
  }

  private async start(session: Session, ticket: Ticket): Promise<void> {
    try {
      await startSession(await planQueued(session, ticket));
    } catch (error) {
      if (error instanceof NoPlaceError) return;
      this.say(`${session.name}: ${describeError(error)}`);
      await noteFailure(session.id, ticket.env, error).catch((failure: unknown) => this.report(failure));
    }
  }

  private report(error: unknown): false {
    const problem = `the queue is held up: ${describeError(error)}`;
    if (problem !== this.lastProblem) this.say(problem);
    this.lastProblem = problem;
    return false;
  }
}

/** A remote session is not while its site is away, while the site has queued it, or while `new` still prepares it. */
function isDue({ site, state: { queued, awaitsPlace, unreachable, launcher } }: Session): boolean {
  if (!queued || !site) return queued === true;
  return awaitsPlace === true && !unreachable && !(launcher && isAlive(launcher));
}

/** It shows only if this was the last try. */
function noteFailure(id: string, env: Env, error: unknown): Promise<void> {
  const cure = error instanceof SandmuxError ? error.cure : undefined;
  return withRecordsLock(env, () => {
    const state = readSession(env, id)?.state;
    if (state?.queued) writeState(env, id, { ...state, status: 'failed', error: (error as Error).message, cure });
  });
}
