import type { Interaction } from '../interaction.ts';
import { lastRows, showsDialog } from '../status-rules.ts';
import { conversations } from './conversations.ts';

export const interaction: Interaction = {
  status: {
    // Its banner moves while it is idle, and its spinner stays up during a dialog.
    working: (view) =>
      !showsDialog(view) && lastRows(view.rows, 10).some((row) => /\(\d\w* \S+ to interrupt/.test(row)),
    asking: showsDialog,
  },
  conversations,
  firstPrompt: (text) => ['--', text],
};
