import type { Patterns } from '../from-entry/patterns.ts';
import type { Quirks } from '../quirks.ts';
import { boxAtCursor, type InputBox, lastRows, paragraphAt, showsDialog, type View } from '../status-rules.ts';

export const status: Quirks['status'] = (patterns) => ({
  asking: (view) => endsInFrame(view) || showsDialog(view),
  askingAtWork: (view) => dialogOf(view).some((row) => /^● \d\. /.test(row)),
  inputBox: (view) => (patterns.get('waiting_title_pattern').test(view.title) ? undefined : inputBox(view, patterns)),
  dialogTop,
  failure: (view) => failure(view, patterns),
  failureDialog: (view) => (patterns.get('waiting_title_pattern').test(view.title) ? undefined : failureDialog(view)),
  lastPrompt: (log) => [...log.matchAll(/^ > (\S.*(?:\n {3}.*)*)/gm)].at(-1)?.[1]?.replace(/\n {3}/g, '\n'),
  compactCommand: '/compress',
});

/** An error that a reply follows, which starts with `✦`, has been overcome. */
function failure({ rows, cursor }: View, patterns: Patterns): string | undefined {
  const above = rows.slice(0, cursor.y);
  const turn = above.slice(above.findLastIndex((row) => patterns.get('sent_pattern').test(row)) + 1);
  const error = turn.findLastIndex((row) => patterns.get('failed_pattern').test(row));
  if (error < 0 || turn.slice(error).some((row) => row.startsWith('✦'))) return undefined;
  const text = paragraphAt(turn, error);
  return /"message": ?"(.*?)"[,}]/.exec(text)?.[1] ?? text.replace(/^\[|\]$/g, '');
}

/** At a usage limit, or for a model that is not to be had, it keeps the turn open and offers other ways on. */
function failureDialog(view: View): { message: string; giveUp: string } | undefined {
  const rows = dialogOf(view);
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

function inputBox(view: View, patterns: Patterns): InputBox | undefined {
  if (endsInFrame(view)) return undefined;
  // The placeholder is grey rather than dim.
  if (lastRows(view.rows, 8).some((row) => /^│? [>*] {3}Type your/.test(row))) return 'empty';
  return view.cursor.x > 2 && boxAtCursor(view, patterns.get('input_pattern')) ? 'filled' : undefined;
}

/** A dialog takes the place of the input box and the footer. */
function endsInFrame({ rows }: View): boolean {
  return /^ ?╰/.test(lastRows(rows, 1).join(''));
}
