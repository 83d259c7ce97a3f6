import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import type { SandmuxError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { identify, isAlive } from '../../base/process-identity.ts';
import { QueuedError } from '../../records/control.ts';
import { writeLastScreen } from '../../records/last-screen.ts';
import { filesDir, recordFile } from '../../records/paths.ts';
import { hasEnded, readSession } from '../../records/read.ts';
import type { Session, SessionState } from '../../records/session.ts';
import { showInWindowName } from '../../records/window-name.ts';
import { writeLog } from '../../usage/log.ts';
import { linkDir } from '../paths.ts';
import { type Snapshot, stateSchema } from '../snapshot.ts';
import { changeState } from '../state.ts';
import type { Contact } from './contact.ts';
import { serveControl } from './control.ts';
import { Notifier } from './notify.ts';
import { Outbox } from './outbox.ts';
import { Ports } from './ports.ts';
import { type Relaunch, Relauncher } from './relaunch.ts';

const LINK = identify(process.pid);
/** What a snapshot leaves out is no longer so. */
const CLEARED = Object.fromEntries(Object.keys(stateSchema.shape).map((key) => [key, undefined]));
const READY_MS = 30_000;

/** What the link needs from the code above it, which has the user's keys. */
export interface Services {
  relaunch: Relaunch;
  /** Gives the session's supervisor the new tokens that it waits for. */
  renew(id: string, env: Env): Promise<void>;
}

/** All that the link does for one session: its state, its control socket, its ports and its prompts. */
export class MirroredSession {
  isRunning: boolean;
  private readonly outbox: Outbox;
  private readonly relauncher: Relauncher;
  private readonly id: string;
  private readonly socket: string;
  private readonly ports: Ports;
  private readonly notifier = new Notifier();
  private closeControl?: () => void;
  private renewing?: Promise<void>;
  private shownAt = -Infinity;
  private shown = '';
  /** The last, while the site answers. */
  private snapshot?: Snapshot;
  private lastInLine: Promise<unknown> = Promise.resolve();

  /** `isMissing` says that the site does not have it, as far as is known. */
  constructor(
    { id, running }: Session,
    private isMissing: boolean,
    private readonly contact: Contact,
    private readonly env: Env,
    private readonly services: Services,
  ) {
    [this.id, this.isRunning] = [id, running];
    this.socket = join(linkDir(env, contact.name), `${id}.sock`);
    this.ports = new Ports(id, contact, env);
    this.outbox = new Outbox(id, contact, env);
    const relaunch = (): Promise<void> => services.relaunch(id, contact.env);
    this.relauncher = new Relauncher(contact.name, relaunch, () => this.showAgain());
  }

  /** Without a snapshot, the site does not have the session. */
  show(snapshot: Snapshot | undefined, at: number | undefined): Promise<void> {
    return this.inTurn(async () => {
      const seen = JSON.stringify(snapshot ? { ...snapshot, at: undefined } : null);
      if (at !== undefined && at < this.shownAt) return;
      const isNewThere = !this.snapshot?.prompts;
      [this.shownAt, this.isMissing, this.snapshot] = [at ?? -Infinity, !snapshot, snapshot];
      if (!snapshot) await this.showMissing();
      else if (seen !== this.shown) await this.store(snapshot);
      this.shown = seen;
      if (isNewThere) this.deliverLeftovers();
    });
  }

  lose({ message }: SandmuxError): Promise<void> {
    return this.inTurn(async () => {
      // The site's clock may be set back meanwhile.
      [this.shownAt, this.shown, this.isMissing, this.snapshot] = [-Infinity, '', false, undefined];
      const { unreachable, link } = readSession(this.env, this.id)?.state ?? {};
      if (unreachable === message && link?.pid === LINK.pid) return;
      // A request is then told why it cannot be carried out.
      await this.serveWhile(this.isRunning);
      await changeState(this.env, this.id, () => ({ link: LINK, unreachable: message, socket: this.socket }));
    });
  }

  /** Resolves with whether the session still has a record. */
  async review(): Promise<boolean> {
    if (this.isMissing && this.isRunning) await this.inTurn(async () => this.isMissing && this.showMissing());
    if (this.isRunning && this.snapshot?.state.interrupted) await this.showAgain();
    this.deliverLeftovers();
    return existsSync(recordFile(this.env, this.id));
  }

  /** For prompts that a lost contact, or a command that was killed, has left. One that fails is tried at the next review. */
  deliverLeftovers(): void {
    const isThere = this.isRunning && !this.isMissing && this.shown !== '';
    // A prompt that reached it just as its pod left is at the site already, and has woken nothing.
    const isOwedWake = this.snapshot?.parked && this.snapshot.prompts?.length;
    if (!isThere || (this.outbox.isEmpty && !isOwedWake)) return;
    const { prompts, queued, hibernated } = readSession(this.env, this.id)?.state ?? {};
    if (prompts && !queued && !hibernated?.failure) this.deliver().catch(() => undefined);
  }

  /** Sends the prompts in its local queue. Resolves with whether the last has to wait for its turn. */
  async deliver(): Promise<{ queued: boolean }> {
    await this.relauncher.finish(this.snapshot);
    return readSession(this.env, this.id)?.state.queued ? { queued: true } : this.outbox.deliver();
  }

  /** Does the part of a wake that the site cannot do by itself. */
  async wake(untilReady: boolean): Promise<void> {
    const isParked = this.snapshot?.parked;
    await this.relauncher.finish(this.snapshot);
    const session = readSession(this.env, this.id);
    if (session?.state.queued) throw new QueuedError(session);
    if (isParked && untilReady) await poll(() => readSession(this.env, this.id)?.state.status !== 'starting', READY_MS);
  }

  close(): void {
    this.closeControl?.();
    this.closeControl = undefined;
    this.ports.close();
  }

  private showAgain(): Promise<void> {
    return this.inTurn(async () => this.snapshot && this.store(this.snapshot));
  }

  private async store(snapshot: Snapshot): Promise<void> {
    const { state, prompts, screen, usageRows } = snapshot;
    const { env, id } = this;
    const before = readSession(env, id);
    if (!before) return;
    const hibernated = state.hibernated && { ...state.hibernated, runDir: '' };
    const mirrored: SessionState = {
      ...CLEARED,
      ...state,
      hibernated,
      prompts: prompts ?? before.state.prompts,
      ports: [],
      ...this.relauncher.correct(snapshot, before, env),
    };
    await this.serveWhile(!hasEnded(mirrored));
    const reported = this.isRunning ? state.ports.map(({ sandbox }) => sandbox) : [];
    const ports = await this.ports.follow(reported, before.request.publish);
    await changeState(env, id, ({ name, project }) => {
      if (screen) writeLastScreen(filesDir(env, id), screen);
      if (usageRows) writeLog(env, { id, name, project, rows: usageRows });
      return { ...mirrored, ports, socket: this.socket, link: LINK, unreachable: undefined };
    });
    if (state.renewal !== undefined && this.isRunning) this.renew();
    const after = { ...before, state: { ...before.state, ...mirrored } };
    if (after.state.status !== before.state.status) showInWindowName(after).catch(() => undefined);
    this.notifier.tellOf(before.state, after, this.contact.env).catch(() => undefined);
  }

  /** One at a time, however often the site asks. */
  private renew(): void {
    const asked = this.snapshot?.state.renewal;
    this.renewing ??= this.services
      .renew(this.id, this.contact.env)
      .catch(() => undefined)
      .then(() => {
        this.renewing = undefined;
        if ((this.snapshot?.state.renewal ?? asked) !== asked) this.renew();
      });
  }

  private async showMissing(): Promise<void> {
    let isOnItsWay = false;
    await changeState(this.env, this.id, ({ name, running, state }) => {
      isOnItsWay = running && (state.awaitsPlace ?? (state.launcher !== undefined && isAlive(state.launcher)));
      const reached = { link: LINK, unreachable: undefined };
      if (!running || isOnItsWay) return reached;
      return {
        ...{ ...reached, status: 'failed', since: new Date().toISOString(), ports: [], inbox: [] },
        ...{ progress: undefined, hibernated: undefined, prompts: undefined },
        error: `${this.contact.name} does not have this session`,
        cure: `Its start was cut short, or its files there were deleted. Remove it with \`sandmux rm ${name}\`.`,
      };
    });
    await this.serveWhile(isOnItsWay);
  }

  private async serveWhile(isRunning: boolean): Promise<void> {
    this.isRunning = isRunning;
    if (isRunning) this.closeControl ??= await serveControl(this.socket, this.id, this.contact, this.ports);
    else this.close();
  }

  private inTurn(work: () => Promise<unknown>): Promise<void> {
    const result = this.lastInLine.then(work).then(() => undefined);
    this.lastInLine = result.catch(() => undefined);
    return result;
  }
}
