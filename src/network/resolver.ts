import { lookup } from 'node:dns/promises';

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
