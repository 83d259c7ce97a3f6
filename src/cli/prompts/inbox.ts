import { SandmuxError } from '../../base/errors.ts';
import { listSessions, toJson } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { attachSession } from '../../sessions/attach.ts';
import { longestWaiting, waitingItems } from '../../sessions/next.ts';
import { type JsonOption, note, report, warn } from '../output.ts';

export interface InboxOptions extends JsonOption {
  summary?: boolean;
}

export async function inbox(options: InboxOptions): Promise<void> {
  const { sessions, problems } = listSessions(process.env);
  for (const problem of problems) warn(problem);
  if (options.summary) return summarise(sessions, options);
  const items = waitingItems(sessions).map(({ session, item: { kind, detail } }) => ({
    session: session.name,
    kind,
    detail,
  }));
  if (items.length === 0 && !options.json) return note('nothing waits for you');
  const { formatTable } = await import('../table.ts');
  const rows = items.map(({ session, kind, detail }) => [session, kind, detail]);
  report(options, items, () => formatTable([['SESSION', 'KIND', 'DETAIL'], ...rows]));
}

/** It holds only numbers and fixed words, since tmux reads styles in what a status-line command prints. */
function summarise(sessions: Session[], options: JsonOption): void {
  const undisturbed = sessions.filter(({ state }) => state.inbox.length === 0);
  const count = (status: string): number => undisturbed.filter(({ state }) => state.status === status).length;
  const counts = { waiting: sessions.length - undisturbed.length, working: count('working'), idle: count('idle') };
  const parts = Object.entries(counts).flatMap(([word, number]) => (number > 0 ? `${number} ${word}` : []));
  report(options, counts, () => parts.join(', '));
}

export async function next(options: JsonOption): Promise<void> {
  const session = longestWaiting(listSessions(process.env).sessions);
  if (!session) throw new SandmuxError('nothing waits for you');
  await attachSession(session, process.env);
  report(options, toJson(session), () => session.name);
}
