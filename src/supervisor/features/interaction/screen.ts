import xterm, { type IMarker, type Terminal } from '@xterm/headless';
import type { View } from '../../../agents/status-rules.ts';
import { brightRow, colourOf, mapRows, plainLines, plainRow, styledRow, withoutTrailingBlanks } from './screen-text.ts';
import { Signals } from './signals.ts';
import { useModernWidths } from './widths.ts';

export const SCROLLBACK_LINES = 5000;
const ALTERNATE_MODES = [47, 1047, 1049];
/** xterm loops as often as these sequences ask, which would let a sandbox stall its supervisor. */
const REPEATING = ['b', 'I', 'L', 'M', 'S', 'T', 'Z'];

/** A model of the session's terminal. It answers nothing: the user's real terminal does that. */
export class Screen {
  readonly signals: Signals;
  private readonly terminal: Terminal;
  /** The alternate screen as it was left, and the line of the main screen at which it had been entered. */
  private left?: { lines: string[]; styled: string[]; at: IMarker | undefined };
  private enteredAt?: IMarker;

  constructor(columns: number, rows: number, onSignal: () => void = () => undefined) {
    const options = { scrollback: SCROLLBACK_LINES, allowProposedApi: true, logLevel: 'off' } as const;
    this.terminal = new xterm.Terminal({ cols: columns, rows, ...options });
    useModernWidths(this.terminal);
    this.signals = new Signals(this.terminal, onSignal);
    const { parser } = this.terminal;
    for (const final of REPEATING) parser.registerCsiHandler({ final }, ([count]) => Number(count) > 1000);
    parser.registerOscHandler(8, () => true);
    for (const final of ['h', 'l']) {
      parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (ALTERNATE_MODES.some((mode) => modes.includes(mode))) this.beforeSwitch();
        return false;
      });
    }
  }

  get size(): { columns: number; rows: number } {
    return { columns: this.terminal.cols, rows: this.terminal.rows };
  }

  write(data: Uint8Array | string): Promise<void> {
    return new Promise((resolve) => this.terminal.write(data, resolve));
  }

  resize(columns: number, rows: number): void {
    this.terminal.resize(columns, rows);
  }

  view(): View {
    const { buffer, rows, modes } = this.terminal;
    const { title, report, reportText, inProgress, cursorVisible } = this.signals;
    return {
      title,
      report,
      reportText,
      inProgress,
      columns: this.terminal.cols,
      rows: mapRows(buffer.active, rows, plainRow),
      brightRow: (y) => {
        const line = buffer.active.getLine(buffer.active.baseY + y);
        return line ? brightRow(line) : '';
      },
      colourAt: (x, y) => colourOf(buffer.active.getLine(buffer.active.baseY + y)?.getCell(x)),
      cursor: { x: buffer.active.cursorX, y: buffer.active.cursorY, visible: cursorVisible },
      bracketedPaste: modes.bracketedPasteMode,
    };
  }

  styledRows(): string[] {
    return mapRows(this.terminal.buffer.active, this.terminal.rows, styledRow);
  }

  /** What to remember of an ended session: a full-screen program's last picture, and what it printed on leaving. */
  lastRows(): string[] {
    const { buffer, rows } = this.terminal;
    const at = this.left?.at?.line ?? -1;
    if (!this.left || at < buffer.normal.baseY || buffer.active.type === 'alternate') return this.styledRows();
    const after = withoutTrailingBlanks(this.styledRows().slice(at - buffer.normal.baseY));
    return [...this.left.styled, ...after].slice(-rows);
  }

  /** The scrollback and the screen. */
  text(): string {
    const { normal, active } = this.terminal.buffer;
    const at = this.left?.at?.line ?? -1;
    const lines =
      active.type === 'alternate'
        ? [...withoutTrailingBlanks(plainLines(normal)), ...mapRows(active, this.terminal.rows, plainRow)]
        : [
            ...plainLines(normal, 0, at),
            ...(at < 0 ? [] : (this.left?.lines ?? [])),
            ...plainLines(normal, Math.max(at, 0)),
          ];
    return withoutTrailingBlanks(lines)
      .map((line) => `${line}\n`)
      .join('');
  }

  /** The same without the alternate screen, which a program that is started again draws anew. */
  mainText(): string {
    const { normal, active } = this.terminal.buffer;
    if (active.type === 'normal') return this.text();
    return withoutTrailingBlanks(plainLines(normal))
      .map((line) => `${line}\n`)
      .join('');
  }

  private beforeSwitch(): void {
    const { buffer, rows } = this.terminal;
    if (buffer.active.type === 'normal') {
      if (this.enteredAt !== this.left?.at) this.enteredAt?.dispose();
      this.enteredAt = this.terminal.registerMarker();
      return;
    }
    const lines = withoutTrailingBlanks(mapRows(buffer.active, rows, plainRow));
    if (lines.length === 0) return;
    if (this.enteredAt !== this.left?.at) this.left?.at?.dispose();
    this.left = { lines, styled: this.styledRows().slice(0, lines.length), at: this.enteredAt };
  }
}
