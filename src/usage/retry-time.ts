import type { IncomingHttpHeaders } from 'node:http';
import { at } from './tokens.ts';

/** Too many requests, and the two statuses of a server that is overloaded. */
const COME_BACK_LATER = [429, 503, 529];
/** A shorter wait is over before the agent's own next try. */
const SHORTEST_WAIT_MS = 1000;
/** The longest limits are monthly. */
const LONGEST_WAIT_MS = 32 * 86_400_000;

interface Refusal {
  status: number;
  headers: IncomingHttpHeaders;
  /** The `error` of its body. */
  error: unknown;
}

/** When a provider has said to come back, by `Date.now()`. */
export function retryTime({ status, headers, error }: Refusal, now = Date.now()): number | undefined {
  if (!COME_BACK_LATER.includes(status)) return undefined;
  const unified = (name: string): unknown => headers[`anthropic-ratelimit-unified-${name}`];
  const details = at(error, 'details');
  const delays = (Array.isArray(details) ? details : []).map((detail) => String(at(detail, 'retryDelay')));
  const retryAfter = headers['retry-after'] ?? '';
  // The first that is there counts. A usage limit's own time comes before the general headers.
  const times = [
    unified('status') === 'rejected' ? seconds(unified('reset')) : NaN,
    seconds(at(error, 'resets_at')),
    now + seconds(at(error, 'resets_in_seconds')),
    ...delays.map((delay) => now + seconds(delay.replace(/s$/, ''))),
    now + seconds(headers['retry-after-ms']) / 1000,
    retryAfter.endsWith('GMT') ? Date.parse(retryAfter) : now + seconds(retryAfter),
  ];
  const time = times.find((candidate) => candidate > now) ?? now;
  return time - now >= SHORTEST_WAIT_MS && time - now <= LONGEST_WAIT_MS ? Math.ceil(time) : undefined;
}

export function limitText(retryAt: string, now = Date.now()): string {
  return `rate limit until ${clockTime(retryAt, now)}`;
}

/** The local time, and the date too unless it is within a day. */
export function clockTime(time: string, now = Date.now()): string {
  const date = new Date(time);
  const day = date.getTime() - now < 23 * 3_600_000 ? '' : `${date.toDateString().slice(4, 10)} `;
  return `${day}${date.toTimeString().slice(0, 5)}`;
}

/** In milliseconds, or `NaN` for anything but a number. */
function seconds(value: unknown): number {
  return typeof value === 'number' || typeof value === 'string' ? Number.parseFloat(String(value)) * 1000 : NaN;
}
