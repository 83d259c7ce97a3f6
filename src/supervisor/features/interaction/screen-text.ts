import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/headless';
import { printable } from '../../../base/text.ts';

/** The lines from `start` on, as plain text. What the terminal wrapped is joined again. */
export function plainLines(buffer: IBuffer, start = 0, end = buffer.length): string[] {
  const lines: string[] = [];
  for (let y = start; y < end; y++) {
    const line = buffer.getLine(y);
    // xterm's row is a chain of one string for each character. Reading it at once joins them, and frees their memory.
    const text = printable(line?.translateToString(true) ?? '');
    if (line?.isWrapped && lines.length > 0) lines[lines.length - 1] += text;
    else lines.push(text);
  }
  return lines.map((line) => line.trimEnd());
}

export function withoutTrailingBlanks(lines: string[]): string[] {
  return lines.slice(0, lines.findLastIndex((line) => line !== '') + 1);
}

export function mapRows(buffer: IBuffer, count: number, render: (line: IBufferLine) => string): string[] {
  return Array.from({ length: count }, (_, y) => {
    const line = buffer.getLine(buffer.baseY + y);
    return line ? render(line) : '';
  });
}

export function plainRow(line: IBufferLine): string {
  return line.translateToString(true).trimEnd();
}

/** An inverse cell is blanked too: it is a cursor that the program drew on its placeholder. */
export function brightRow(line: IBufferLine): string {
  let text = '';
  eachCell(line, (cell) => (text += cell.isDim() || cell.isInverse() ? ' ' : cell.getChars() || ' '));
  return text.trimEnd();
}

/** A row with SGR sequences of at most 256 colours. It starts and ends in the default style. */
export function styledRow(line: IBufferLine): string {
  let text = '';
  let present = '';
  eachCell(line, (cell) => {
    const style = styleOf(cell);
    if (style !== present) text += `\x1b[0${style}m`;
    present = style;
    text += printable((!cell.isInvisible() && cell.getChars()) || ' ');
  });
  return present ? `${text}\x1b[0m` : text.trimEnd();
}

export function colourOf(cell: IBufferCell | undefined): number | undefined {
  if (!cell || cell.isFgDefault()) return undefined;
  return cell.isFgRGB() ? nearestOf256(cell.getFgColor()) : cell.getFgColor();
}

function eachCell(line: IBufferLine, visit: (cell: IBufferCell) => unknown): void {
  let cell: IBufferCell | undefined;
  for (let x = 0; x < line.length; x++) {
    cell = line.getCell(x, cell);
    if (cell && cell.getWidth() > 0) visit(cell);
  }
}

function styleOf(cell: IBufferCell): string {
  if (cell.isAttributeDefault()) return '';
  return [
    cell.isBold() && ';1',
    cell.isDim() && ';2',
    cell.isItalic() && ';3',
    cell.isUnderline() && ';4',
    cell.isInverse() && ';7',
    !cell.isFgDefault() && `;38;5;${colourOf(cell)}`,
    !cell.isBgDefault() && `;48;5;${cell.isBgRGB() ? nearestOf256(cell.getBgColor()) : cell.getBgColor()}`,
  ]
    .filter(Boolean)
    .join('');
}

/** Greys go to the ramp of 24, and the rest to the cube, whose levels are 0, 95, 135, 175, 215 and 255. */
function nearestOf256(rgb: number): number {
  const channels = [rgb >> 16, (rgb >> 8) & 0xff, rgb & 0xff];
  const [least, most] = [Math.min(...channels), Math.max(...channels)];
  if (most - least < 12 && least > 3 && most < 244)
    return 232 + Math.min(23, Math.round(((least + most) / 2 - 8) / 10));
  const level = (value: number): number => (value < 48 ? 0 : Math.max(1, Math.floor((value - 35) / 40)));
  return 16 + channels.reduce((index, value) => index * 6 + level(value), 0);
}
