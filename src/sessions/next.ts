import type { InboxItem, Session } from '../records/session.ts';

interface Waiting {
  session: Session;
  item: InboxItem;
}

/** All that waits for the user, oldest first. */
export function waitingItems(sessions: Session[]): Waiting[] {
  return sessions
    .flatMap((session) => session.state.inbox.map((item) => ({ session, item })))
    .sort((a, b) => Date.parse(a.item.since) - Date.parse(b.item.since));
}

export function longestWaiting(sessions: Session[]): Session | undefined {
  return waitingItems(sessions)[0]?.session;
}
