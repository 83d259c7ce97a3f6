import { isAddress, normalizeHost } from './host.ts';

/** The one spelling of `host`, `*.host` or an address. A malformed pattern is `undefined`. */
export function normalizePattern(text: string): string | undefined {
  if (!text.startsWith('*.')) return normalizeHost(text);
  const parent = normalizeHost(text.slice(2));
  return parent && !isAddress(parent) ? `*.${parent}` : undefined;
}

/** How a set of normalised patterns covers a normalised host. `*.x` covers what is below `x`, and not `x` itself. */
export function matchHost(patterns: ReadonlySet<string>, host: string): 'exact' | 'wildcard' | undefined {
  if (patterns.has(host)) return 'exact';
  for (let dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
    if (patterns.has(`*${host.slice(dot)}`)) return 'wildcard';
  }
  return undefined;
}
