import { instructionRefusal } from '../../agents/instruction.ts';
import type { Session } from '../../records/session.ts';
import { branchOf, changesLabel, conflictLabels, dotted, endingLabel, portLabels, useLabels } from '../board/facts.ts';
import { attention, bad, bold, type Canvas, type Line, muted, plainText, wrap } from '../ui/index.ts';
import { parseRow } from './sgr.ts';

/** The selected session: its facts in the rule, what it must tell the user, and the end of its screen. */
export function drawPreview(canvas: Canvas, session: Session, rows: string[], now: number): void {
  const facts = [
    bold(session.name),
    session.runtime === 'host' && bold(bad('no sandbox')),
    endingLabel(session),
    ...portLabels(session),
    changesLabel(session),
    ...useLabels(session, now).map(({ long }) => long),
    branchOf(session) !== session.name && muted(branchOf(session)),
  ];
  canvas.rule(0, dotted(facts));
  const body = canvas.part({ y: 1 });
  const remarks = fitRemarks(remarksOn(session), body);
  body.part({ x: 1 }).lines(remarks);
  drawScreen(body.part({ y: remarks.length }), rows);
}

/** Launch warnings go when the session ends, since they would then read as forecasts about its next start. */
export function remarksOn(session: Session): Line[] {
  const { error, cure } = session.state;
  // That one has had its box.
  const warnings = session.state.warnings.filter((warning) => warning !== instructionRefusal(session.program));
  return [
    ...(error ? [[bad(error), cure && `\n${cure}`]] : []),
    ...conflictLabels(session),
    ...(session.running ? warnings.map((warning) => attention(warning)) : []),
  ];
}

function fitRemarks(remarks: Line[], { width, height }: Canvas): Line[] {
  const rows = remarks.flatMap((remark) =>
    wrap(remark, width - 4).map((row, index) => [index === 0 ? attention('! ') : '  ', row]),
  );
  const room = Math.ceil(height * 0.6);
  return rows.length <= room ? rows : [...rows.slice(0, room - 1), muted('  v shows the rest')];
}

/** An agent's screen is as tall as the terminal, so where it does not fit its runs of blank rows go first. */
function drawScreen(canvas: Canvas, rows: string[]): void {
  const lines = rows.map(parseRow);
  const blank = lines.map((line) => plainText(line).trim() === '');
  const used = lines.slice(0, blank.lastIndexOf(false) + 1);
  const shown = used.length > canvas.height ? used.filter((_, y) => !(blank[y] && blank[y - 1])) : used;
  shown.slice(Math.max(0, shown.length - canvas.height)).forEach((line, y) => canvas.crop(y, line));
}
