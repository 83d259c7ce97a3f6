import { inboxEntries } from '../inbox/cursor.ts';
import { attention, bad, bold, joined, type Line, muted } from '../ui/text.ts';
import type { Board } from './board.ts';
import { counted, keyTo, oneLine, withShortPath } from './labels.ts';
import { SHOWN_STATUSES, shownStatus, statusLabel } from './status.ts';

/** A line that calls for the user, and the key that deals with it. */
export interface Notice {
  text: Line;
  action?: Line;
}

export function statusCounts({ all }: Board): Line {
  const statuses = all.map(shownStatus);
  const counts = SHOWN_STATUSES.map((status) => {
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

function more(count: number): string {
  return count > 1 ? `and ${count - 1} more` : '';
}
