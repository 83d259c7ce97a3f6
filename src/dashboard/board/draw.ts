import { drawPreview } from '../preview/pane.ts';
import { accent, bold, type Canvas, fit, type Line, lineWidth, muted } from '../ui/index.ts';
import type { Board } from './board.ts';
import { dotted } from './facts.ts';
import type { SessionList } from './list.ts';
import { keyTo, type Notice, statusCounts } from './summary.ts';

export interface Frame {
  board: Board;
  list: SessionList;
  notices: Notice[];
  /** The selected session's screen. */
  screen: string[];
}

const HEADER_ROWS = 2;
const LEAST_PREVIEW_ROWS = 5;
const LIST_SHARE = 0.55;

/** The preview lies below the list and not beside it, because a session's screen is as wide as the terminal. */
export function drawBoard(canvas: Canvas, { board, list, notices, screen }: Frame): void {
  const now = Date.now();
  const inner = canvas.part({ x: 1, width: canvas.width - 2 });
  const body = inner.part({ y: HEADER_ROWS, height: canvas.height - HEADER_ROWS - notices.length });
  const roomy = body.height >= 2 * LEAST_PREVIEW_ROWS;
  const listRows = roomy ? Math.min(list.height, Math.floor(body.height * LIST_SHARE)) : body.height;
  list.draw(body.part({ height: listRows }), now);
  if (list.hidden > 0) body.right(listRows, muted(`${list.hidden} more`));
  if (board.selected) {
    const preview = canvas.part({ y: HEADER_ROWS + listRows + 1, height: body.height - listRows - 1 });
    drawPreview(preview, board.selected, screen, now);
  } else {
    drawEmpty(body, board);
  }
  inner.line(0, [bold(accent('sandmux')), '  ', statusCounts(board)]);
  inner.line(1, selection(board));
  notices.forEach(({ text, action }, index) => {
    const y = inner.height - notices.length + index;
    inner.line(y, [fit(text, inner.width - lineWidth(action) - 2), '  ', action]);
  });
}

function selection({ filter, shown, all, marked }: Board): Line {
  return dotted([
    filter && [accent('/ '), filter, muted(`  ${shown.length} of ${all.length}`)],
    marked.length > 0 && accent(`${marked.length} marked`),
  ]);
}

function drawEmpty(canvas: Canvas, { all }: Board): void {
  const lines =
    all.length > 0
      ? [muted('No session matches.'), '', keyTo('Esc', 'shows them all')]
      : [
          bold('No sessions yet'),
          '',
          ['Press ', keyTo('n', 'to start an agent in a sandbox.')],
          ['Press ', keyTo('s', 'to give every agent your own instruction.')],
        ];
  const x = Math.max(0, Math.floor((canvas.width - Math.max(...lines.map(lineWidth))) / 2));
  canvas.part({ x }).lines(lines, Math.max(0, Math.floor((canvas.height - lines.length) / 2.5)));
}
