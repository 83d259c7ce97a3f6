import {
  boxAtCursor,
  type InputBox,
  lastRows,
  paragraphAt,
  showsDialog,
  type StatusRules,
  type View,
} from '../status-rules.ts';

const FAILURE = /^✕ \[API Error|^ℹ (Sending this message .* might exceed|\W*Response stopped)/;

export const status: StatusRules = {
  workingTitle: /^[✦⏲]/,
  asking: (view) => view.title.startsWith('✋') || endsInFrame(view) || showsDialog(view),
  askingAtWork: (view) => dialogOf(view).some((row) => /^● \d\. /.test(row)),
  inputBox,
  dialogTop,
  failure,
  failureDialog,
  lastPrompt: (log) => [...log.matchAll(/^ > (\S.*(?:\n {3}.*)*)/gm)].at(-1)?.[1]?.replace(/\n {3}/g, '\n'),
  compactCommand: '/compress',
};

/** Only Gemini's own messages have their mark at the left edge. A reply starts with `✦`, and goes on indented. */
function failure({ rows, cursor }: View): string | undefined {
  const above = rows.slice(0, cursor.y);
  const turn = above.slice(above.findLastIndex((row) => /^ > \S/.test(row)) + 1);
  const error = turn.findLastIndex((row) => FAILURE.test(row));
  if (error < 0 || turn.slice(error).some((row) => row.startsWith('✦'))) return undefined;
  const text = paragraphAt(turn, error);
  return /"message": ?"(.*?)"[,}]/.exec(text)?.[1] ?? text.replace(/^\[|\]$/g, '');
}

/** At a usage limit, or for a model that is not to be had, it keeps the turn open and offers other ways on. */
function failureDialog(view: View): { message: string; giveUp: string } | undefined {
  const rows = view.title.startsWith('✋') ? [] : dialogOf(view);
  const giveUp = /^(?:● )?(\d)\. Stop( - Abort request)?$/.exec(rows.at(-1) ?? '')?.[1];
  const end = rows.findIndex((row) => /^(\/|(● )?1\. )/.test(row));
  return giveUp && end > 0 ? { message: rows.slice(0, end).join(' '), giveUp } : undefined;
}

/** The rows of the open dialog that have text, without their frame. */
function dialogOf(view: View): string[] {
  const rows = endsInFrame(view) ? view.rows.slice(dialogTop(view.rows)) : [];
  return rows.map((row) => row.replace(/[│╰─╯]/g, '').trim()).filter(Boolean);
}

function dialogTop(rows: string[]): number {
  return rows.findLastIndex((row) => /^ ?╭/.test(row)) + 1;
}

function inputBox(view: View): InputBox | undefined {
  if (view.title.startsWith('✋') || endsInFrame(view)) return undefined;
  // The placeholder is grey rather than dim.
  if (lastRows(view.rows, 8).some((row) => /^│? [>*] {3}Type your/.test(row))) return 'empty';
  return view.cursor.x > 2 && boxAtCursor(view, /^ [>*!] /) ? 'filled' : undefined;
}

/** A dialog takes the place of the input box and the footer. */
function endsInFrame({ rows }: View): boolean {
  return /^ ?╰/.test(lastRows(rows, 1).join(''));
}
