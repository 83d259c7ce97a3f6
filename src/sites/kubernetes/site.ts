import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { SandmuxError } from '../../base/errors.ts';
import type { Prompter } from '../../base/prompter.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { ServerConnection } from '../connection.ts';
import { LostContactError, UnreachableError } from '../errors.ts';
import type {
  Holding,
  Provided,
  ProvideOptions,
  SetupOptions,
  Site,
  SiteEntry,
  SiteFinding,
  Watcher,
} from '../site.ts';
import { awaitPod, NoPodError, type Waiter } from './await-pod.ts';
import { currentProgram, install, openServer, PodLeftError } from './exec.ts';
import { Kubectl, RefusedError } from './kubectl.ts';
import { holdOn, type Job } from './objects.ts';
import { SUPERVISOR_CONTAINER } from './pod.ts';
import { isSpent, SessionJob } from './session-job.ts';
import { JobWatch } from './watch.ts';

const ATTEMPTS = { count: 8, pauseMs: 1000 };

/** A namespace that the user's own kubectl reaches. Each session has a Job, a volume claim and a server of its own. */
export class KubernetesSite implements Site {
  readonly runtime = 'pod';
  private readonly kubectl: Kubectl;
  private readonly jobs: JobWatch;
  private readonly connections = new Map<string, Promise<ServerConnection>>();
  private readonly closing = new AbortController();
  private watching?: Promise<never>;

  constructor(entry: SiteEntry) {
    this.kubectl = new Kubectl(entry);
    this.jobs = new JobWatch(this.kubectl);
  }

  async connect(id: string | undefined, hint?: string): Promise<ServerConnection> {
    if (!id) throw new SandmuxError(`${this.kubectl.site} is a cluster, where only a session has a server`);
    const known = this.connections.get(id);
    const connection = await known;
    // The pod of a suspended Job is about to end.
    if (connection?.isOpen && !this.jobs.jobOf(id)?.spec.suspend) return connection;
    if (this.connections.get(id) !== known) return this.connect(id, hint);
    const session = new SessionJob(this.kubectl, id);
    const opening = withEachPod((attempt) => this.open(session, attempt === 1 ? hint : undefined));
    const forget = (): unknown => this.connections.get(id) === opening && this.connections.delete(id);
    this.connections.set(id, opening);
    opening.then(({ closed }) => closed).then(forget, forget);
    return opening;
  }

  /** The one watch lasts for as long as this object, so opening a dashboard starts no process. */
  async watch({ signal, onReport }: Watcher): Promise<void> {
    this.jobs.onReport = onReport;
    this.watching ??= this.jobs.run(this.closing.signal).then(
      () => Promise.reject(new LostContactError(this.kubectl.site)),
      (error) =>
        Promise.reject(error instanceof RefusedError ? new UnreachableError(error.message, error.cure) : error),
    );
    await Promise.race([this.watching, once(signal, 'abort')]);
  }

  close(): void {
    this.closing.abort(new UnreachableError(`${this.kubectl.site} is unreachable: contact was lost`));
    for (const opening of this.connections.values()) opening.then((one) => one.close()).catch(() => undefined);
  }

  signIn(prompter: Prompter, problem: string): Promise<boolean> {
    return this.kubectl.signIn(prompter, problem);
  }

  async provide(plan: Plan, { isNew, onProgress, onAlmostReady }: ProvideOptions): Promise<Provided> {
    const session = new SessionJob(this.kubectl, plan.id);
    const tend: Waiter['tend'] = async (job) => {
      if (!job || holdOn(job)?.why === 'stopped') throw new SandmuxError('it was stopped before it had started');
      const isStuck = job.spec.suspend === true || isSpent(job);
      if (isStuck) await session.renew(plan);
      return isStuck;
    };
    onProgress(`starting a pod at ${this.kubectl.site}`);
    await session.renew(plan, isNew);
    const packing = currentProgram(this.kubectl.env);
    const installIn = async (pod: string): Promise<void> => {
      // On a volume that has been used, the server would be of the version that is there.
      if (isNew) onAlmostReady?.(pod);
      await install(this.kubectl, pod, await packing);
      if (!isNew) onAlmostReady?.(pod);
    };
    try {
      await withEachPod(async () => {
        let early: { pod: string; installing: Promise<void> } | undefined;
        const onStarted = (container: string, pod: string): void => {
          if (container === SUPERVISOR_CONTAINER) early = { pod, installing: installIn(pod) };
          early?.installing.catch(() => undefined);
        };
        const [pod] = await Promise.all([awaitPod(session, { tend, onProgress, onStarted }), packing]);
        await (early?.pod === pod ? early.installing : installIn(pod));
      });
      return {};
    } catch (error) {
      if (!(error instanceof NoPodError)) throw error;
      const [{ obstacle, hasPod, message, cure }, since] = [error, new Date().toISOString()];
      if (obstacle.queues) {
        await session.change({ hold: { why: 'queued', since, reason: obstacle.text, hasPod } });
        return { queued: obstacle.text };
      }
      await session.change({ suspend: true, hold: { why: 'failed', since, error: message, cure } });
      throw error;
    }
  }

  suspend(id: string): Promise<void> {
    const hold = { why: 'stopped', since: new Date().toISOString() } as const;
    return new SessionJob(this.kubectl, id).change({ suspend: true, hold });
  }

  release(id: string): Promise<void> {
    return new SessionJob(this.kubectl, id).delete();
  }

  async holdings(): Promise<Holding[]> {
    return (await import('./holdings.ts')).findHoldings(this.kubectl);
  }

  async setUp(options: SetupOptions): Promise<SiteFinding[]> {
    return (await import('./setup.ts')).setUpNamespace(this.kubectl, options);
  }

  private async open(session: SessionJob, known?: string): Promise<ServerConnection> {
    const { kubectl } = this;
    const pod = known ?? (await this.podOf(session));
    const connection = await openServer(kubectl, pod);
    if (connection) return connection;
    await install(kubectl, pod, await currentProgram(kubectl.env));
    return this.open(session);
  }

  /** A session that has no pod gets one, which leaves again by itself when the connection has closed. */
  private async podOf(session: SessionJob): Promise<string> {
    const { kubectl } = this;
    const { signal } = this.closing;
    let isOurs = false;
    const tend = async (job: Job | undefined): Promise<boolean> => {
      if (!job) throw noJob(kubectl.site);
      if (!job.spec.suspend) return false;
      await session.change({ suspend: false });
      return (isOurs = true);
    };
    const known = this.jobs.jobOf(session.id);
    const hold = known && !known.status?.active && !known.spec.suspend ? holdOn(known) : undefined;
    if (hold?.why === 'queued') throw new UnreachableError(`the session is queued at ${kubectl.site}: ${hold.reason}`);
    if (known) await tend(known);
    return awaitPod(session, { tend, signal, container: SUPERVISOR_CONTAINER }).catch(async (error) => {
      if (isOurs && error instanceof NoPodError) await session.change({ suspend: true });
      throw error;
    });
  }
}

/** A pod leaves by itself when it has nothing to do, and may do so just as it is wanted. */
async function withEachPod<T>(work: (attempt: number) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work(attempt);
    } catch (error) {
      if (!(error instanceof PodLeftError) || attempt === ATTEMPTS.count) throw error;
      await delay(ATTEMPTS.pauseMs);
    }
  }
}

function noJob(site: string): SandmuxError {
  return new SandmuxError(
    `the session has no Job at ${site}`,
    '`sandmux restart` makes a new one, on its volume if that is still there. `sandmux rm --force` drops the session.',
  );
}
