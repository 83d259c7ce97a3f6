import { createHash } from 'node:crypto';
import { UsageError } from '../../base/errors.ts';
import { parseJson } from '../../base/stored.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { SiteEntry } from '../site.ts';
import { type Kubectl, RefusedError } from './kubectl.ts';
import { ANNOTATIONS, type Claim, type Item, type Job, type JobChange, labelsOf, mergePatch } from './objects.ts';
import { holdOn, nameOf, selectorOf, SERVICE_ACCOUNT } from './objects.ts';
import { podSpec } from './pod.ts';
import { keeperCommand } from './scripts.ts';

const DEFAULT_STORAGE_MB = 10 * 1024;
/** The deletion waits for the pod, which has a grace period. */
const DELETION_MS = 180_000;

/** The Job and the claim of one session. */
export class SessionJob {
  readonly name: string;

  constructor(
    readonly kubectl: Kubectl,
    readonly id: string,
  ) {
    this.name = nameOf(id);
  }

  get selector(): string {
    return selectorOf(this.kubectl.env, this.id);
  }

  async read(): Promise<{ job?: Job; claim?: Claim }> {
    const output = await this.kubectl.call([
      'get',
      'jobs.batch,persistentvolumeclaims',
      '-l',
      this.selector,
      '-o=json',
    ]);
    const { items = [] } = (parseJson(output) ?? {}) as { items?: Item[] };
    const find = (kind: string): Item | undefined => items.find((item) => item.kind === kind);
    return { job: find('Job') as Job | undefined, claim: find('PersistentVolumeClaim') };
  }

  /** Makes what is missing, and has the Job run a pod for that plan. */
  async renew(plan: Plan, isNew = false): Promise<void> {
    const wanted = this.jobFor(plan);
    const { job, claim } = isNew ? {} : await this.read();
    const templateOf = ({ metadata }: Item): string | undefined => metadata.annotations?.[ANNOTATIONS.template];
    const isUsable = job && templateOf(job) === templateOf(wanted) && !isSpent(job) && !job.metadata.deletionTimestamp;
    if (job && !isUsable) {
      await this.change({ replaced: true });
      // Two pods must never have the volume at once.
      const deletion = ['delete', 'jobs.batch', this.name, '--cascade=foreground', '--ignore-not-found'];
      await this.kubectl.call(deletion, undefined, DELETION_MS);
      const published = job.metadata.annotations?.[ANNOTATIONS.published];
      Object.assign(wanted.metadata.annotations ?? {}, { [ANNOTATIONS.published]: published });
    }
    const items = [...(claim ? [] : [this.claim()]), ...(isUsable ? [] : [wanted])];
    if (items.length > 0) {
      await this.kubectl.call(['create', '--validate=false', '-f', '-'], { apiVersion: 'v1', kind: 'List', items });
    }
    if (isUsable && (job.spec.suspend || holdOn(job))) await this.change({ suspend: false, hold: null });
  }

  /** Does nothing where there is no Job. */
  async change(change: JobChange): Promise<void> {
    const patch = ['patch', 'jobs.batch', this.name, '--type=merge', '-p', JSON.stringify(mergePatch(change))];
    await this.kubectl.call(patch).catch((error: unknown) => {
      if (!(error instanceof RefusedError && error.reason === 'NotFound')) throw error;
    });
  }

  /** The cluster then ends the pod, and deletes the volume once that is gone. */
  async delete(): Promise<void> {
    await this.kubectl.call(['delete', 'jobs.batch,persistentvolumeclaims', '-l', this.selector, '--wait=false']);
  }

  private jobFor(plan: Plan): Item {
    const labels = labelsOf(this.kubectl.env, this.id);
    const spec = podSpec(plan, {
      image: imageOf(this.kubectl.entry),
      claim: this.name,
      serviceAccount: SERVICE_ACCOUNT,
      command: keeperCommand(this.id),
    });
    const digest = createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 16);
    const job = {
      ...{ apiVersion: 'batch/v1', kind: 'Job' },
      metadata: { name: this.name, labels, annotations: { [ANNOTATIONS.template]: digest } },
      // Each eviction counts as a failure. `Failed` keeps a new pod off the volume until the old one has ended.
      spec: { backoffLimit: 1_000_000, podReplacementPolicy: 'Failed', template: { metadata: { labels }, spec } },
    };
    return job;
  }

  private claim(): object {
    const { storage = DEFAULT_STORAGE_MB, storage_class: storageClassName } = this.kubectl.entry.setting;
    const resources = { requests: { storage: `${Math.ceil(storage)}Mi` } };
    return {
      ...{ apiVersion: 'v1', kind: 'PersistentVolumeClaim' },
      metadata: { name: this.name, labels: labelsOf(this.kubectl.env, this.id) },
      spec: { accessModes: ['ReadWriteOnce'], storageClassName, resources },
    };
  }
}

/** Whether it will make no pod again, or only after a pause that doubles with each one that it has lost. */
export function isSpent({ status = {} }: Job): boolean {
  const isOver = status.conditions?.some(
    ({ type, status }) => ['Complete', 'Failed'].includes(type) && status === 'True',
  );
  return isOver === true || (!status.active && !status.terminating && Boolean(status.failed));
}

export function imageOf({ name, setting }: SiteEntry): string {
  if (setting.image) return setting.image;
  throw new UsageError(`[sites.${name}] has no image`, `\`sandmux site setup ${name}\` says how to get one there.`);
}
