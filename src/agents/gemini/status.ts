import { boxAtCursor, type InputBox, lastRows, showsDialog, type StatusRules, type View } from '../status-rules.ts';

export const status: StatusRules = {
  workingTitle: /^[✦⏲]/,
  asking: (view) => view.title.startsWith('✋') || endsInFrame(view) || showsDialog(view),
  inputBox,
  dialogTop: (rows) => rows.findLastIndex((row) => /^ ?╭/.test(row)) + 1,
};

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
