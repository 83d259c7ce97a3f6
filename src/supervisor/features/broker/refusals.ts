import { printable } from '../../../base/text.ts';
import type { Grant } from '../../../network/broker/grants.ts';
import type { Supervised } from '../../core/feature.ts';

const MOST_ITEMS = 20;
const MAX_SHOWN = 200;

/** Puts each request that a secret's rules refuse in the inbox once. The result says whether the user has allowed it. */
export function reportRefusals(session: Supervised): (grant: Grant, request: string) => boolean {
  const allowed = new Set<string>();
  const waiting = new Set<string>();
  return ({ name, requests = [] }, request) => {
    const id = `secret:${name} ${request}`;
    if (allowed.has(id)) return true;
    if (waiting.has(id) || waiting.size >= MOST_ITEMS) return false;
    waiting.add(id);
    const detail = `refused ${name} for ${printable(request).slice(0, MAX_SHOWN)}`;
    if (session.name === undefined) session.warn(detail);
    const context = [`${name} is lent only for: ${requests.join(', ')}.`];
    const choices = [
      // What cannot be shown whole cannot be allowed.
      ...(request.length <= MAX_SHOWN ? [{ key: 'a', label: 'allow this request for this session' }] : []),
      { key: 'd', label: 'dismiss' },
    ];
    session.ask({ id, kind: 'network', detail, context, choices }, (key) => {
      if (key === 'a') allowed.add(id);
      waiting.delete(id);
      session.withdraw(id);
    });
    return false;
  };
}
