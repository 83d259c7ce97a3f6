import type { Session, Status } from '../../records/session.ts';
import { inboxEntries } from '../inbox/cursor.ts';
import { attention, bad, bold, joined, type Line, muted } from '../ui/text.ts';
import type { Board } from './board.ts';
import { counted, keyTo, oneLine, statusLabel, withShortPath } from './labels.ts';

const COUNTED: Status[] = ['waiting', 'paused', 'failed', 'working', 'starting', 'idle', 'stopped'];

/** A line that calls for the user, and the key that deals with it. */
export interface Notice {
  text: Line;
  action?: Line;
}

export function statusCounts({ all }: Board): Line {
  const statuses = all.map(countedAs);
  const counts = COUNTED.map((status) => {
    const count = statuses.filter((other) => other === status).length;
    return count > 0 && statusLabel(status, `${count} ${status}`);
  });
  return joined(counts, '  ');
}

/** These ignore the filter: nothing that waits may be hidden by it. */
export function notices(board: Board, settingsProblem: string | undefined): Notice[] {
  const entries = inboxEntries(board.all);
  const [oldest] = entries;
  const { interrupted, problems } = board;
  const all = [
    settingsProblem && { text: bad(`✗ ${oneLine(withShortPath(settingsProblem))}`), action: keyTo('s', 'settings') },
    problems[0] && { text: bad(`✗ ${oneLine(problems[0])}`), action: muted(more(problems.length)) },
    interrupted.length > 0 && {
      text: attention(`■ ${counted(interrupted.length, 'session')} interrupted`),
      action: keyTo('R', 'restore'),
    },
    oldest && {
      text: [attention(['◆ ', bold(oldest.session.name), '  ']), oldest.item.detail],
      action: joined([muted(more(entries.length)), keyTo('i', 'answer')], '  '),
    },
  ];
  return all.flatMap((notice) => notice || []);
}

/** A session with a blocked host may be working or idle, and still needs the user. */
function countedAs({ running, state }: Session): Status {
  return running && state.inbox.length > 0 && state.status !== 'paused' ? 'waiting' : state.status;
}

function more(count: number): string {
  return count > 1 ? `and ${count - 1} more` : '';
}
