import { instructionRefusal } from '../../agents/agent.ts';
import { endOfQueue } from '../../records/control.ts';
import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { branchOf, conflictLabels, dotted, endingLabel, portLabels, spentLabel, useLabels } from '../board/labels.ts';
import { behindLabel, checkLabel, pullRequestLabel, taskLabel } from '../board/work.ts';
import { attention, bad, bold, clip, COLOURS, type Line, muted, plainText, rule, type Size, wrap } from '../ui/text.ts';

/** The one form of SGR sequence in the rows that a supervisor sends. Each gives the whole style. */
const STYLE = /\x1b\[(0(?:;[1-47])*(?:;[34]8;5;\d{1,3})*)m/;
/** A lower preview keeps its rows for the screen. */
const ROWS_FOR_TASK = 7;

/** The selected session: its facts in the rule, what it must tell the user, and the end of its screen. */
export function previewLines(session: Session, rows: string[], { width, height }: Size, now: number): Line[] {
  const facts = [
    bold(session.name),
    !isSandboxed(session) && bold(bad('no sandbox')),
    endingLabel(session),
    ...portLabels(session),
    checkLabel(session).long,
    behindLabel(session).long,
    pullRequestLabel(session).long,
    spentLabel(session).long,
    ...useLabels(session, now).map(({ long }) => long),
    branchOf(session) !== session.name && muted(branchOf(session)),
  ];
  const task = session.task && height >= ROWS_FOR_TASK ? [[muted(' Task: '), taskLabel(session)]] : [];
  const above = [rule(width, dotted(facts)), ...task, ...fitRemarks(remarksOn(session), { width, height: height - 1 })];
  return [...above, ...fitScreen(rows, { width, height: height - above.length })];
}

/** Launch warnings go when the session ends, since they would then read as forecasts about its next start. */
export function remarksOn(session: Session): Line[] {
  const { error, cure } = session.state;
  // That one has had its box.
  const warnings = session.state.warnings.filter((warning) => warning !== instructionRefusal(session.program));
  return [
    ...(error ? [[bad(error), cure && `\n${cure}`]] : []),
    ...(session.state.queued ? [muted(`It starts when ${endOfQueue(session)}.`)] : []),
    ...conflictLabels(session),
    ...(session.running ? warnings.map((warning) => attention(warning)) : []),
  ];
}

function fitRemarks(remarks: Line[], { width, height }: Size): Line[] {
  const rows = remarks.flatMap((remark) =>
    wrap(remark, width - 4).map((row, index) => [index === 0 ? attention(' ! ') : '   ', row]),
  );
  const room = Math.ceil(height * 0.6);
  return rows.length <= room ? rows : [...rows.slice(0, room - 1), muted('   v shows the rest')];
}

/** An agent's screen is as tall as the terminal, so where it does not fit its runs of blank rows go first. */
function fitScreen(rows: string[], { width, height }: Size): Line[] {
  const lines = rows.map(parseRow);
  const blank = lines.map((line) => plainText(line).trim() === '');
  const used = lines.slice(0, blank.lastIndexOf(false) + 1);
  const shown = used.length > height ? used.filter((_, y) => !(blank[y] && blank[y - 1])) : used;
  return shown.slice(Math.max(0, shown.length - height)).map((line) => clip(line, width, ''));
}

/** Any other control code stays in the text, where it is harmless. blessed has no faint text, so that is grey. */
export function parseRow(row: string): Line {
  const parts = row.split(STYLE);
  const styleOf = (codes?: string): string | undefined => codes?.replace(/^(0|0;1);2\b/, `$1;38;5;${COLOURS.muted}`);
  return parts.map((text, index) => index % 2 === 0 && { text, style: styleOf(parts[index - 1]) });
}
