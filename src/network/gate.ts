import { lookup } from 'node:dns/promises';
import { errorCode } from '../base/errors.ts';
import { isAddress, type Target } from './host.ts';
import type { NetworkLog } from './log.ts';
import type { ParentProxy, Traffic } from './parent-proxy.ts';
import type { Objection, Policy } from './policy.ts';
import type { Route } from './proxy/dial.ts';
import { Refusal } from './refusal.ts';

export interface Gate {
  policy: Policy;
  log: NetworkLog;
  resolve: Resolve;
  parentFor(target: Target, traffic: Traffic): ParentProxy | undefined;
  /** Brings a blocked target before the user. Resolves to true if there was an answer, and false if none came. */
  ask(target: Target): Promise<boolean>;
  refusal(target: Target, because: Objection): Refusal;
}

const WORTH_ASKING: Objection[] = ['unlisted', 'nearby', 'unresolved'];

/**
 * Finds the way to a target, or throws a `Refusal`. The name is judged before it is resolved, since a look-up already
 * carries data out. It is resolved once, and only addresses that were checked are given.
 */
export async function admit(gate: Gate, target: Target, traffic: Traffic): Promise<Route> {
  for (;;) {
    const found = await findRoute(gate, target, traffic);
    if (typeof found !== 'string') return found;
    if (WORTH_ASKING.includes(found) && (await gate.ask(target))) continue;
    gate.log.record(target, 'refused');
    throw gate.refusal(target, found);
  }
}

async function findRoute(gate: Gate, target: Target, traffic: Traffic): Promise<Route | Objection> {
  const verdict = gate.policy.judge(target);
  if (!verdict.allowed) return verdict.because;
  const parent = gate.parentFor(target, traffic);
  if (isAddress(target.host)) return parent ? { parent } : { addresses: [target.host] };

  const found = await gate.resolve(target.host).catch((error: unknown) => {
    // Behind a proxy, outside names often resolve only there.
    if (parent) return [];
    gate.log.record(target, 'failed');
    throw new Refusal(502, `sandmux could not resolve ${target.host}: ${errorCode(error)}`);
  });
  // So may the company's inside names, and nothing here tells the two apart.
  if (found.length === 0 && verdict.by === 'public') return 'unresolved';
  const objections = found.map((address) => gate.policy.objectTo(address, verdict.by));
  const addresses = found.filter((_, index) => !objections[index]);
  const objection = objections.find(Boolean);
  // A parent picks among the addresses itself, so there all of them must be good.
  if (objection && (parent || addresses.length === 0)) return objection;
  return parent ? { parent } : { addresses };
}

export type Resolve = (name: string) => Promise<string[]>;

const KEEP_MS = 10_000;
const MOST_NAMES = 256;

/** Resolves as the host does. A burst of connections to one name shares one answer, since look-ups run four at a time. */
export function cachingResolver(): Resolve {
  const answers = new Map<string, { addresses: Promise<string[]>; until: number }>();
  return (name) => {
    const known = answers.get(name);
    if (known && known.until > Date.now()) return known.addresses;
    if (answers.size >= MOST_NAMES) answers.clear();
    const addresses = lookup(name, { all: true }).then((found) => found.map(({ address }) => address));
    answers.set(name, { addresses, until: Date.now() + KEEP_MS });
    addresses.catch(() => answers.delete(name));
    return addresses;
  };
}
