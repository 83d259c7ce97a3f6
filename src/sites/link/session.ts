import { existsSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import type { SandmuxError } from '../../base/errors.ts';
import { identify, isAlive } from '../../base/process-identity.ts';
import { writeLastScreen } from '../../records/last-screen.ts';
import { filesDir, recordFile } from '../../records/paths.ts';
import { hasEnded } from '../../records/read.ts';
import type { Session, SessionState } from '../../records/session.ts';
import { writeLog } from '../../usage/log.ts';
import { type Snapshot, stateSchema } from '../snapshot.ts';
import { changeState } from '../state.ts';
import type { Contact } from './contact.ts';

const LINK = identify(process.pid);
/** What a snapshot leaves out is no longer so. */
const CLEARED = Object.fromEntries(Object.keys(stateSchema.shape).map((key) => [key, undefined]));

/** What the link does for one session. */
export class MirroredSession {
  isRunning: boolean;
  private readonly id: string;
  private shownAt = -Infinity;
  private shown = '';
  private isMissing = false;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    session: Session,
    private readonly contact: Contact,
    private readonly env: Env,
  ) {
    [this.id, this.isRunning] = [session.id, session.running];
  }

  /** Without a snapshot, the site does not have the session. */
  show(snapshot: Snapshot | undefined, at: number): Promise<void> {
    return this.inTurn(async () => {
      const seen = JSON.stringify(snapshot ?? null);
      if (at < this.shownAt) return;
      this.shownAt = at;
      this.isMissing = !snapshot;
      if (!snapshot) await this.showMissing();
      else if (seen !== this.shown) await this.store(snapshot);
      this.shown = seen;
    });
  }

  lose({ message }: SandmuxError): Promise<void> {
    return this.inTurn(async () => {
      // The site's clock may have been set back meanwhile.
      [this.shownAt, this.shown, this.isMissing] = [-Infinity, '', false];
      await changeState(this.env, this.id, ({ state }) =>
        state.unreachable === message && state.link?.pid === LINK.pid
          ? undefined
          : { link: LINK, unreachable: message },
      );
    });
  }

  /** Resolves with whether the session still has a record. */
  async review(): Promise<boolean> {
    if (this.isMissing && this.isRunning) await this.inTurn(async () => this.isMissing && this.showMissing());
    return existsSync(recordFile(this.env, this.id));
  }

  close(): void {}

  private async store({ state, prompts, screen, usageRows }: Snapshot): Promise<void> {
    const { env, id } = this;
    await changeState(env, id, ({ name, project }) => {
      if (screen) writeLastScreen(filesDir(env, id), screen);
      if (usageRows) writeLog(env, { id, name, project, rows: usageRows });
      const hibernated = state.hibernated && { ...state.hibernated, runDir: '' };
      const mirrored: SessionState = { ...CLEARED, ...state, hibernated, ports: [] };
      this.isRunning = !hasEnded(mirrored);
      return { ...mirrored, prompts, link: LINK, unreachable: undefined };
    });
  }

  private showMissing(): Promise<void> {
    return changeState(this.env, this.id, ({ name, running, state }) => {
      const isOnItsWay = state.launcher !== undefined && isAlive(state.launcher);
      const reached = { link: LINK, unreachable: undefined };
      this.isRunning = running && isOnItsWay;
      if (!running || isOnItsWay) return reached;
      const error = `${this.contact.name} does not have this session`;
      const ended = { status: 'failed', since: new Date().toISOString(), ports: [], inbox: [] } satisfies object;
      const cure = `Its start was cut short, or its files there were deleted. Remove it with \`sandmux rm ${name}\`.`;
      return { ...reached, ...ended, status: 'failed', error, cure, progress: undefined, hibernated: undefined };
    });
  }

  private inTurn(work: () => Promise<unknown>): Promise<void> {
    const result = this.lastWrite.then(work).then(() => undefined);
    this.lastWrite = result.catch(() => undefined);
    return result;
  }
}
