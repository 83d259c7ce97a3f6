import { boxAtCursor, showsDialog, type StatusRules } from '../status-rules.ts';

export const status: StatusRules = {
  workingTitle: /[\u2800-\u28ff]/,
  asking: (view) => view.title.includes('Action Required') || showsDialog(view),
  // Earlier prompts and a dialog's selected option have the same mark, but never the cursor.
  inputBox: (view) => (view.cursor.visible ? boxAtCursor(view, /^[›»!] ?/) : undefined),
  dialogTop: (rows) => rows.findLastIndex((row) => /^(?!› \d+\. )\S|^\s+▸/.test(row)) + 1,
};
