import { boxAtCursor, paragraphAt, showsDialog, type StatusRules } from '../status-rules.ts';

export const status: StatusRules = {
  workingTitle: /[\u2800-\u28ff]/,
  asking: (view) => view.title.includes('Action Required') || showsDialog(view),
  // Earlier prompts and a dialog's selected option have the same mark, but never the cursor.
  inputBox: (view) => (view.cursor.visible ? boxAtCursor(view, /^[›»!] ?/) : undefined),
  dialogTop: (rows) => rows.findLastIndex((row) => /^(?!› \d+\. )\S|^\s+▸/.test(row)) + 1,
  // Its report says that a turn failed, and only the screen says why.
  failure: ({ rows, cursor }) => {
    const last = rows.findLastIndex((row, y) => y < cursor.y && /^[■•›] /.test(row));
    return /^■ (?!Conversation interrupted)/.test(rows[last] ?? '') ? paragraphAt(rows, last) : undefined;
  },
};
