import type { Supervised } from '../../core/feature.ts';

const SAVE_CURSOR = '\x1b7';
const RESTORE_CURSOR = '\x1b8';

/**
 * Shows lines in the session's window until the returned function is called. An agent draws relative to where it left
 * the cursor, so there they are laid over the last rows and nothing scrolls. Other commands get ordinary lines.
 */
export function showBanner(session: Pick<Supervised, 'plan' | 'terminal' | 'say'>, lines: string[]): () => void {
  const { terminal, plan } = session;
  if (!terminal || plan.agent === null) {
    for (const line of lines) session.say(line);
    return () => undefined;
  }
  const rows = lines.flatMap((line) => wrap(` sandmux: ${line}`, terminal.columns - 1));
  const top = Math.max(1, terminal.rows - rows.length + 1);
  const draw = (paint: (row: string) => string): void => {
    const painted = rows.map((row, index) => `\x1b[${top + index}H\x1b[0m\x1b[2K${paint(row)}`);
    terminal.show(SAVE_CURSOR + painted.join('') + RESTORE_CURSOR);
  };
  draw((row) => `\x1b[7m${row.padEnd(terminal.columns - 1)}`);
  return () => {
    draw(() => '');
    terminal.redraw();
  };
}

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`.{1,${Math.max(1, width)}}`, 'g')) ?? [];
}
