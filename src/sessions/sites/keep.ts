import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { poll } from '../../base/poll.ts';
import { isAlive } from '../../base/process-identity.ts';
import { signalIfThere } from '../../base/process-tree.ts';
import { readSession } from '../../records/read.ts';
import { type Admission, openDoor } from '../../sites/kubernetes/door.ts';
import { holdOn } from '../../sites/kubernetes/objects.ts';
import { changeOwnJob } from '../../sites/kubernetes/own-job.ts';
import { Publisher } from '../../sites/kubernetes/publisher.ts';
import { noteHibernation } from '../../sites/parked.ts';
import { stopSession } from '../stop.ts';
import { watchReports } from './watch-at-site.ts';

/** How long the pod stays with nothing to do: until the laptop has first called, and after that. */
const STAY_MS = { first: 30_000, later: 2000 };
/** A Job that is resumed at once may keep its pod. */
const DELETION_MS = 10_000;
/** Within the pod's grace period. */
const LAST_SAVE_MS = 20_000;
const RETRY_MS = 1000;
const ATTEMPTS = 3;

/**
 * The main process of a session's pod. It publishes the session's state on the Job, and suspends that when no supervisor
 * runs and the laptop has no connection, so that neither needs the laptop. Resolves when the pod is being deleted.
 */
export async function keepPod(id: string, env: Env): Promise<void> {
  const keeper = new Keeper(id, env);
  const deleted = new Promise((resolve) => process.on('SIGTERM', resolve));
  await keeper.start();
  await deleted;
  await keeper.end();
}

class Keeper {
  private readonly publisher: Publisher;
  private begun?: Promise<void>;
  private servers = 0;
  private stayMs = STAY_MS.first;
  private isLeaving = false;
  private isEnding = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly id: string,
    private readonly env: Env,
  ) {
    this.publisher = new Publisher(env, id);
  }

  async start(): Promise<void> {
    await openDoor(
      this.env,
      () => this.admit(),
      (count) => {
        [this.servers, this.stayMs] = [count, STAY_MS.later];
        this.review();
      },
    );
    const beginAgain = (): Promise<void> => this.begin().catch(() => delay(STAY_MS.first).then(beginAgain));
    void beginAgain();
  }

  /** As when a machine shuts down, the supervisor saves the session and marks it as interrupted. */
  async end(): Promise<void> {
    this.isEnding = true;
    const { supervisor, hibernated, tmux } = readSession(this.env, this.id)?.state ?? {};
    if (supervisor && !hibernated && isAlive(supervisor)) {
      // While tmux lives, the end of a supervisor counts as a window that the user has closed.
      const ending = [...(tmux ? [tmux.server] : []), supervisor].filter(isAlive);
      for (const { pid } of ending) signalIfThere(pid, 'SIGTERM');
      await poll(() => !ending.some(isAlive), LAST_SAVE_MS);
    }
    await this.begun?.then(() => this.publisher.publishLast({})).catch(() => undefined);
  }

  private async admit(): Promise<Admission> {
    try {
      await this.begin();
      return { isLeaving: this.isLeaving || this.isEnding };
    } catch (error) {
      return { error: (error as Error).message };
    }
  }

  /** A pod that cannot report lets no session start, since the laptop would never hear of it. */
  private begin(): Promise<void> {
    return (this.begun ??= this.catchUp().then(
      () => void watchReports(this.env, { dashboard: false }, () => this.onChange()),
      (error: unknown) => {
        this.begun = undefined;
        throw error;
      },
    ));
  }

  /** The session may have been stopped while it had no pod. */
  private async catchUp(attempt = 1): Promise<void> {
    const job = await changeOwnJob(this.env, this.id, {}).catch((error: unknown) => {
      if (attempt === ATTEMPTS) throw error;
    });
    if (!job) return delay(RETRY_MS).then(() => this.catchUp(attempt + 1));
    const session = readSession(this.env, this.id);
    if (session && ['stopped', 'failed'].includes(holdOn(job)?.why ?? '')) await stopSession(session, this.env);
  }

  private onChange(): void {
    noteHibernation(this.env, this.id);
    if (!this.isLeaving && !this.isEnding) this.publisher.update();
    this.review();
  }

  private get isNeeded(): boolean {
    const session = readSession(this.env, this.id);
    return this.servers > 0 || (session?.running === true && !session.state.hibernated);
  }

  private review(): void {
    clearTimeout(this.timer);
    if (!this.isLeaving && !this.isNeeded) this.timer = setTimeout(() => void this.leave(), this.stayMs);
  }

  private async leave(): Promise<void> {
    if (this.isEnding || this.isNeeded) return;
    this.isLeaving = true;
    await this.publisher.publishLast({ suspend: true }).then(
      () => delay(DELETION_MS),
      (error: Error) => console.error(error.message),
    );
    this.isLeaving = false;
    this.onChange();
  }
}
