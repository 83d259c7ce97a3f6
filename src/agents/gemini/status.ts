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
  inputBox,
  dialogTop: (rows) => rows.findLastIndex((row) => /^ ?╭/.test(row)) + 1,
  failure,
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
