import type { Env } from '../../base/env.ts';
import { shortenHome } from '../../base/paths.ts';
import type { Session } from '../../records/session.ts';
import { accent, bold, type Canvas, type Line, listRow, type Mouse, muted, scrollToShow } from '../ui/index.ts';
import type { Board } from './board.ts';
import { tableRows } from './columns.ts';

type Row = { project: string } | { session: Session; position: number };

/** The pointer, and the number or the mark. */
const GUTTER = 4;
const NUMBERED = 9;

/** The board's sessions under their projects. Only the rows that show are laid out. */
export class SessionList {
  private top = 0;
  private canvas: Canvas | undefined;
  private drawn: Row[] = [];

  constructor(
    private readonly board: Board,
    private readonly env: Env,
  ) {}

  get height(): number {
    return this.rows().length;
  }

  draw(canvas: Canvas, now: number): void {
    const rows = this.rows();
    const selected = rows.findIndex((row) => 'session' in row && row.session === this.board.selected);
    // The row above is brought along, as it may be the project's heading.
    this.top = scrollToShow(selected - 1, this.top, canvas.height, rows.length);
    this.top = scrollToShow(selected, this.top, canvas.height, rows.length);
    this.canvas = canvas;
    this.drawn = rows.slice(this.top, this.top + canvas.height);
    this.board.pageRows = Math.max(1, canvas.height - 1);
    const sessions = this.drawn.flatMap((row) => ('session' in row ? [row.session] : []));
    const table = tableRows(sessions, canvas.width - GUTTER, now);
    canvas.lines(this.drawn.map((row) => this.line(row, 'session' in row && table[sessions.indexOf(row.session)])));
  }

  /** How many sessions did not fit in the last frame. */
  get hidden(): number {
    return this.board.shown.length - this.drawn.filter((row) => 'session' in row).length;
  }

  sessionAt(mouse: Mouse): Session | undefined {
    const row = this.drawn[this.canvas?.locate(mouse)?.y ?? -1];
    return row && 'session' in row ? row.session : undefined;
  }

  private rows(): Row[] {
    return this.board.shown.flatMap((session, index, sessions): Row[] => [
      ...(session.project === sessions[index - 1]?.project ? [] : [{ project: session.project }]),
      { session, position: index + 1 },
    ]);
  }

  private line(row: Row, cells: Line): Line {
    if ('project' in row) {
      const path = shortenHome(row.project, this.env);
      const nameAt = path.lastIndexOf('/') + 1;
      return [muted(path.slice(0, nameAt)), bold(path.slice(nameAt))];
    }
    const number = row.position <= NUMBERED ? String(row.position) : ' ';
    const tag = this.board.isMarked(row.session) ? bold(accent('✓')) : muted(number);
    return listRow([tag, ' ', cells], row.session === this.board.selected);
  }
}
