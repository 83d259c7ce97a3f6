import type { Env } from '../../base/env.ts';
import { shortenHome } from '../../base/paths.ts';
import type { Session } from '../../records/session.ts';
import { previewLines } from '../preview/pane.ts';
import type { Mouse } from '../ui/input.ts';
import { accent, bold, centred, heading, type Line, muted, pointer, spread } from '../ui/text.ts';
import { box, group, INSET, List, place, show } from '../ui/widgets.ts';
import type { Board } from './board.ts';
import { tableOf } from './columns.ts';
import { keyTo } from './labels.ts';
import { type Notice, statusCounts } from './summary.ts';

/** A session, or without one the heading of its project. */
type Row = { project: string; session?: Session; position?: number };

const LEAST_PREVIEW_ROWS = 5;
const LIST_SHARE = 0.55;
/** The pointer, and the number or the mark. */
const GUTTER = 4;
const NUMBERED = 9;

/** The preview lies below the list and not beside it, because a session's screen is as wide as the terminal. */
export class BoardView {
  readonly element = group();
  private readonly header = box({ parent: this.element });
  private readonly list = new List(() => this.rows, { parent: this.element });
  private readonly preview = box({ parent: this.element });
  private readonly footer = box({ parent: this.element });
  private rows: Row[] = [];

  constructor(
    private readonly board: Board,
    private readonly env: Env,
  ) {}

  /** `screen` is that of the selected session. */
  draw(notices: Notice[], screen: string[]): void {
    const { board, list, preview, footer } = this;
    const { selected } = board;
    const now = Date.now();
    const header = [title(board, this.element.width - 2), ...(board.filter ? [filterLine(board)] : [])];
    const top = header.length + 1;
    const room = this.element.height - top - notices.length;
    this.rows = rowsOf(board.shown);
    const height = Math.min(this.rows.length, room < 2 * LEAST_PREVIEW_ROWS ? room : Math.floor(room * LIST_SHARE));
    place(this.header, { ...INSET, height: top });
    place(list.element, { ...INSET, top, height });
    place(footer, { ...INSET, bottom: 0, height: notices.length });

    board.pageRows = Math.max(1, height - 1);
    list.index = Math.max(
      0,
      this.rows.findIndex(({ session }) => session && session === selected),
    );
    // The row above is brought along, as it may be the project's heading.
    list.drawRows((shown) => {
      const { titles, lines } = this.table(shown, now);
      show(this.header, [...header, titles]);
      return lines;
    }, 1);
    const size = { width: this.element.width, height: room - height };
    const hidden = board.shown.length - list.shown.filter(({ session }) => session).length;
    const more = hidden > 0 && spread('', muted(`${hidden} more`), size.width - 1);
    const below = { ...size, height: size.height - 1 };
    const lines = selected ? [more, ...previewLines(selected, screen, below, now)] : centred(emptyText(board), size);
    place(preview, { top: top + height, height: Math.min(lines.length, size.height) });
    show(preview, lines);
    show(
      footer,
      notices.map(({ text, action }) => spread(text, action, footer.width)),
    );
  }

  sessionAt(mouse: Mouse): Session | undefined {
    return this.list.itemAt(mouse)?.session;
  }

  private table(rows: Row[], now: number): { titles: Line; lines: Line[] } {
    const sessions = rows.flatMap(({ session }) => session ?? []);
    const table = tableOf(sessions, this.list.element.width - GUTTER, now);
    const lines = rows.map(({ project, session, position = 0 }) => {
      if (!session) return projectLabel(shortenHome(project, this.env));
      const tag = this.board.isMarked(session) ? bold(accent('✓')) : muted(position <= NUMBERED ? `${position}` : ' ');
      return [
        pointer(session === this.rows[this.list.index]?.session),
        tag,
        ' ',
        table.rows[sessions.indexOf(session)],
      ];
    });
    return { titles: [' '.repeat(GUTTER), table.titles], lines };
  }
}

function rowsOf(sessions: Session[]): Row[] {
  return sessions.flatMap((session, index) => {
    const { project } = session;
    const row = { project, session, position: index + 1 };
    return project === sessions[index - 1]?.project ? [row] : [{ project }, row];
  });
}

function projectLabel(path: string): Line {
  const nameAt = path.lastIndexOf('/') + 1;
  return [muted(path.slice(0, nameAt)), bold(path.slice(nameAt))];
}

function title(board: Board, width: number): Line {
  const [counts, { length }] = [heading(statusCounts(board)), board.marked];
  return length > 0 ? spread(counts, accent(`${length} marked`), width) : counts;
}

function filterLine({ filter, shown, all }: Board): Line {
  return [accent('/ '), filter, muted(`  ${shown.length} of ${all.length}`)];
}

function emptyText({ all }: Board): Line[] {
  if (all.length > 0) return [muted('No session matches.'), '', keyTo('Esc', 'shows them all')];
  return [
    bold('No sessions yet'),
    '',
    ['Press ', keyTo('n', 'to start an agent in a sandbox.')],
    ['Press ', keyTo('s', 'to give every agent your own instruction.')],
  ];
}
