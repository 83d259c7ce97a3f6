import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import type { CallOptions } from '../caller.ts';
import { callSite } from '../client.ts';
import type { ServerConnection } from '../connection.ts';
import { UnreachableError } from '../errors.ts';
import type { Signature } from '../operation.ts';
import type { Site } from '../site.ts';
import { findSite, openSite } from '../table.ts';

const RETRY_MS = { first: 250, longest: 10_000, afterRefusal: 150_000 };
/** How long a call waits for a site that did not answer the last time. */
const SECOND_CHANCE_MS = 3000;

interface Listener {
  onReport(report: unknown): Promise<void>;
  onBack(): void;
  onLost(reason: UnreachableError): Promise<void>;
}

/** Keeps a site watched, through every loss of contact. */
export class Contact {
  /** Why the last attempt failed, until another has succeeded. */
  problem?: UnreachableError;
  private site?: Site;
  private address?: string;
  private answers = false;
  private isDropped = false;
  private dashboard = false;
  private watching = new AbortController();
  private pause = new AbortController();
  private waiting: (() => void)[] = [];

  constructor(
    readonly name: string,
    /** That of the last caller. */
    public env: Env,
    private readonly listener: Listener,
  ) {}

  /** Whether each session there has a place, and so a connection, of its own. */
  get connectsApart(): boolean {
    return this.site?.provide !== undefined;
  }

  async keep(): Promise<never> {
    for (let pauseMs = RETRY_MS.first; ; pauseMs = Math.min(pauseMs * 2, RETRY_MS.longest)) {
      const began = performance.now();
      this.pause = new AbortController();
      const error: unknown = await this.watch().catch((thrown: unknown) => thrown);
      this.close();
      this.answers = false;
      this.problem = this.asProblem(error);
      // On a full disk the states stay as they are, and the link goes on.
      await this.listener.onLost(this.problem).catch(() => undefined);
      // A call that came during this attempt gets another, with its own environment.
      if (!this.pause.signal.aborted) this.tell();
      if (performance.now() - began > RETRY_MS.longest) pauseMs = RETRY_MS.first;
      const waitMs = this.problem.isRefusal ? RETRY_MS.afterRefusal : pauseMs;
      await delay(waitMs, undefined, { signal: this.pause.signal }).catch(() => undefined);
    }
  }

  /** Resolves once the site answers. Where it does not, this tries again at once, in the caller's environment. */
  async reach(env = this.env): Promise<Site> {
    // The socket of an ssh agent, for one, changes with each login.
    this.env = env;
    if (!this.answers) {
      if (this.problem) this.pause.abort();
      const told = new Promise<void>((resolve) => this.waiting.push(resolve));
      await Promise.race([told, ...(this.problem && !this.isDropped ? [delay(SECOND_CHANCE_MS)] : [])]);
    }
    this.isDropped = false;
    if (this.answers && this.site) return this.site;
    throw this.problem ?? this.asProblem('contact was lost');
  }

  /** As `reach`, at the place that the settings name now. The user may have changed them since the link connected. */
  async reachAsSet(env: Env): Promise<void> {
    if (this.answers && this.address !== addressOf(env, this.name)) await this.drop();
    await this.reach(env);
  }

  async connect(id: string | undefined, env?: Env, hint?: string): Promise<ServerConnection> {
    return (await this.reach(env)).connect(id, hint);
  }

  /** A call of the link's own. It goes by the link's socket like any other, so that its report is stored. */
  call<Args, Result>(
    id: string,
    signature: Signature<Args, Result>,
    args: Args,
    options?: CallOptions,
  ): Promise<Result> {
    return callSite(this.env, { site: this.name, id }, signature, args, options);
  }

  /** Hangs up, so that the next connection meets what has been set up since. */
  async drop(): Promise<void> {
    this.isDropped = true;
    if (!this.answers) return;
    const told = new Promise<void>((resolve) => this.waiting.push(resolve));
    this.close();
    await told;
  }

  setDashboard(isOpen: boolean): void {
    if (isOpen === this.dashboard) return;
    this.dashboard = isOpen;
    this.watching.abort();
  }

  close(): void {
    this.site?.close();
    this.site = undefined;
  }

  private async watch(): Promise<never> {
    this.address = addressOf(this.env, this.name);
    const site = (this.site = await openSite(this.env, this.name));
    const onReport = async (report: unknown): Promise<void> => {
      await this.listener.onReport(report);
      if (this.site !== site || this.answers) return;
      [this.answers, this.problem] = [true, undefined];
      this.listener.onBack();
      this.tell();
    };
    for (;;) {
      const { signal } = (this.watching = new AbortController());
      await new Promise((resolve, reject) => {
        const watcher = { dashboard: this.dashboard, signal };
        site.watch({ ...watcher, onReport: (report) => void onReport(report).catch(reject) }).then(resolve, reject);
      });
    }
  }

  private tell(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private asProblem(error: unknown): UnreachableError {
    if (error instanceof UnreachableError) return error;
    const cause = error instanceof Error ? error.message : String(error);
    const cure = error instanceof SandmuxError ? error.cure : undefined;
    return new UnreachableError(`${this.name} is unreachable: ${cause}`, cure);
  }
}

function addressOf(env: Env, site: string): string {
  const { ssh, kubernetes, namespace } = findSite(env, site).setting;
  return JSON.stringify([ssh, kubernetes, namespace]);
}
