import { parseJson } from '../../base/stored.ts';
import type { Holding } from '../site.ts';
import type { Kubectl } from './kubectl.ts';
import { type Item, type Job, nameOf, publishedOn, selectorOf, sessionOf } from './objects.ts';

/** All that has this machine's label in the namespace, by session. */
export async function findHoldings(kubectl: Kubectl): Promise<Holding[]> {
  const args = ['get', 'jobs.batch,persistentvolumeclaims', '-l', selectorOf(kubectl.env), '-o=json'];
  const { items = [] } = (parseJson(await kubectl.call(args)) ?? {}) as { items?: Item[] };
  const present = items.filter((item) => !item.metadata.deletionTimestamp && /^\w+$/.test(sessionOf(item)));
  return [...new Set(present.map(sessionOf))].map((id) => {
    const find = (kind: string): Item | undefined =>
      present.find((item) => item.kind === kind && sessionOf(item) === id);
    const job = find('Job') as Job | undefined;
    const published = job && publishedOn(job);
    // Only a pod that has looked at the volume, and has then left, can vouch for it.
    const isVouchedFor = job?.spec.suspend === true && published !== undefined && !published.snapshot;
    return { id, name: nameOf(id), isEmpty: isVouchedFor || !find('PersistentVolumeClaim') };
  });
}
