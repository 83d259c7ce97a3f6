import { formatTarget, parseTarget, type Target } from './host.ts';

const PREFIX = 'network:';

/** The id of the inbox item that asks about a target. */
export function inboxId(target: Target): string {
  return PREFIX + formatTarget(target);
}

export function askedTarget(id: string): Target | undefined {
  return id.startsWith(PREFIX) ? parseTarget(id.slice(PREFIX.length)) : undefined;
}
