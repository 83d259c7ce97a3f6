import type { Env } from '../../base/env.ts';
import { shortenHome } from '../../base/paths.ts';
import type { Session } from '../../records/session.ts';
import { previewLines } from '../preview/pane.ts';
import type { Mouse } from '../ui/input.ts';
import { accent, bold, centred, heading, type Line, muted, pointer, spread } from '../ui/text.ts';
import { box, group, INSET, List, place, show } from '../ui/widgets.ts';
import type { Board } from './board.ts';
import { tableRows } from './columns.ts';
import { dotted, keyTo } from './labels.ts';
import { type Notice, statusCounts } from './summary.ts';

/** A session, or without one the heading of its project. */
type Row = { project: string; session?: Session; position?: number };

const HEADER_ROWS = 2;
const LEAST_PREVIEW_ROWS = 5;
const LIST_SHARE = 0.55;
/** The pointer, and the number or the mark. */
const GUTTER = 4;
const NUMBERED = 9;

/** The preview lies below the list and not beside it, because a session's screen is as wide as the terminal. */
export class BoardView {
  readonly element = group();
  private readonly header = box({ parent: this.element, ...INSET, height: HEADER_ROWS });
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
    const room = this.element.height - HEADER_ROWS - notices.length;
    this.rows = rowsOf(board.shown);
    const height = Math.min(this.rows.length, room < 2 * LEAST_PREVIEW_ROWS ? room : Math.floor(room * LIST_SHARE));
    place(list.element, { ...INSET, top: HEADER_ROWS, height });
    place(footer, { ...INSET, bottom: 0, height: notices.length });

    show(this.header, [heading(statusCounts(board)), selection(board)]);
    board.pageRows = Math.max(1, height - 1);
    list.index = Math.max(
      0,
      this.rows.findIndex(({ session }) => session && session === selected),
    );
    // The row above is brought along, as it may be the project's heading.
    list.drawRows((shown) => this.lines(shown, now), 1);
    const size = { width: this.element.width, height: room - height };
    const hidden = board.shown.length - list.shown.filter(({ session }) => session).length;
    const more = hidden > 0 && spread('', muted(`${hidden} more`), size.width - 1);
    const below = { ...size, height: size.height - 1 };
    const lines = selected ? [more, ...previewLines(selected, screen, below, now)] : centred(emptyText(board), size);
    place(preview, { top: HEADER_ROWS + height, height: Math.min(lines.length, size.height) });
    show(preview, lines);
    show(
      footer,
      notices.map(({ text, action }) => spread(text, action, footer.width)),
    );
  }

  sessionAt(mouse: Mouse): Session | undefined {
    return this.list.itemAt(mouse)?.session;
  }

  private lines(rows: Row[], now: number): Line[] {
    const sessions = rows.flatMap(({ session }) => session ?? []);
    const table = tableRows(sessions, this.list.element.width - GUTTER, now);
    return rows.map(({ project, session, position = 0 }) => {
      if (!session) return projectLabel(shortenHome(project, this.env));
      const tag = this.board.isMarked(session) ? bold(accent('✓')) : muted(position <= NUMBERED ? `${position}` : ' ');
      return [pointer(session === this.rows[this.list.index]?.session), tag, ' ', table[sessions.indexOf(session)]];
    });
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

function selection({ filter, shown, all, marked }: Board): Line {
  return dotted([
    filter && [accent('/ '), filter, muted(`  ${shown.length} of ${all.length}`)],
    marked.length > 0 && accent(`${marked.length} marked`),
  ]);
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
