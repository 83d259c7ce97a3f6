import type { Conflict, Session } from './session.ts';

/**
 * A supervisor writes only its own state, so a conflict between two sessions is known to the one that looked last. This
 * shows that one's finding on both, under their present names.
 */
export function withSharedConflicts(sessions: Session[]): Session[] {
  if (!sessions.some(({ state }) => state.conflicts?.found?.length)) return sessions;
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const found = new Map<string, Conflict[]>();
  const add = (id: string, conflict: Conflict): unknown => found.set(id, [...(found.get(id) ?? []), conflict]);
  for (const session of sessions) {
    for (const conflict of session.state.conflicts?.found ?? []) {
      const other = byId.get(conflict.session ?? '');
      if (conflict.session === undefined) add(session.id, conflict);
      else if (other && lastLook(session) > lastLook(other) && !areRivals(session, other)) {
        add(session.id, { ...conflict, with: other.name });
        add(other.id, { ...conflict, session: session.id, with: session.name });
      }
    }
  }
  return sessions.map((session) => {
    const { conflicts } = session.state;
    if (!conflicts?.found?.length && !found.has(session.id)) return session;
    const shared = { checkedAt: conflicts?.checkedAt ?? '', found: found.get(session.id) ?? [] };
    return { ...session, state: { ...session.state, conflicts: shared } };
  });
}

/** Tries at one task are bound to change the same lines, and only one of them is meant to land. */
function areRivals(a: Session, b: Session): boolean {
  return a.group !== undefined && a.group === b.group;
}

function lastLook({ state, id }: Session): string {
  return state.conflicts ? state.conflicts.checkedAt + id : '';
}
