import type { Patterns } from '../from-entry/patterns.ts';
import type { Quirks } from '../quirks.ts';
import { type InputBox, showsDialog, type View } from '../status-rules.ts';

/** The conversation is indented, so only Claude's own frame has a rule at the left edge. */
const RULE = /^[─▔]{3}/;

export const status: Quirks['status'] = (patterns) => ({
  working: (view) => inputBox(view, patterns) !== undefined && patterns.get('working_pattern').test(footer(view)),
  asking: showsDialog,
  inputBox: (view) => inputBox(view, patterns),
  goesOnByItself: (view) => /Continuing\s+(automatically|shortly)/.test(footer(view)),
  mode: (view) => /(plan mode|accept edits|auto mode|bypass permissions|don't ask) on/.exec(footer(view))?.[1],
  unsaved: (view) => {
    if (/\bstashed\b/i.test(view.rows[view.rows.findLastIndex((row) => /^[❯>]/.test(row)) - 2] ?? ''))
      return 'it has a stashed prompt';
    const hasTasks = /\b\d+ (\w+ )?(tasks?|agents?|shells?|monitors?|workflows?)\b|↓ to manage/.test(footer(view));
    return hasTasks ? 'it has a task in the background' : undefined;
  },
  dialogTop: (rows) => {
    const selected = rows.findLastIndex((row) => /^\s*❯ \d|^ +❯ /.test(row));
    return rows.findLastIndex((row, y) => RULE.test(row) && (selected < 0 || y < selected)) + 1;
  },
});

function footer({ rows }: View): string {
  return rows.slice(rows.findLastIndex((row) => RULE.test(row))).join(' ');
}

function inputBox({ rows, brightRow }: View, patterns: Patterns): InputBox | undefined {
  const bottom = rows.findLastIndex((row) => RULE.test(row));
  const top = rows.findLastIndex((row, y) => y < bottom && RULE.test(row));
  if (top < 0) return undefined;
  const first = rows[top + 1] ?? '';
  if (first.startsWith('!') || /↑ \d+ more/.test(rows[top] ?? '')) return 'filled';
  if (!patterns.get('input_pattern').test(first)) return undefined;
  return rows.some((_, y) => y > top && y < bottom && brightRow(y).slice(1).trim()) ? 'filled' : 'empty';
}
