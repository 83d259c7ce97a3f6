import type { Duplex } from 'node:stream';

/** Joins two streams in both directions. An end is passed on as an end, and a failure of one ends the other. */
export function splice(first: Duplex, second: Duplex): void {
  for (const [from, to] of [
    [first, second],
    [second, first],
  ] as const) {
    from.allowHalfOpen = true;
    from.on('error', () => to.destroy());
    // What the closed side sent may still be on its way out of the other.
    from.once('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
  if (first.destroyed) second.destroy();
}
