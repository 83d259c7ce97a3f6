import blessed, { type Widgets } from 'blessed';
import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import type { CellRow } from './cells.ts';

/** What blessed's screen has and its type declarations lack. */
export type Screen = Widgets.Screen & {
  lines: CellRow[];
  tput: { brokenACS: boolean };
  enter(): void;
  leave(): void;
};

/** Opens a blessed screen that only draws. `Keyboard` reads the input. */
export function openScreen(): Screen {
  // blessed misreads today's terminfo files, so it gets its own. As an option, the path would be put in lower case.
  const terminfo = createRequire(import.meta.url).resolve('blessed/usr/xterm-256color');
  Object.assign((blessed as unknown as { Tput: object }).Tput, { _prefix: () => terminfo });
  // Seeing $TMUX, blessed runs whichever `tmux` is first on PATH, to learn a version that nothing here needs.
  const { TMUX } = process.env;
  delete process.env.TMUX;
  const screen = blessed.screen({
    input: new PassThrough(),
    terminal: 'xterm-256color',
    forceUnicode: true,
  }) as Screen;
  if (TMUX !== undefined) process.env.TMUX = TMUX;
  // Lines are sent as Unicode, not in the alternate character set.
  screen.tput.brokenACS = true;
  // blessed would draw at every resize, also while another program has the terminal.
  screen.program.removeAllListeners('resize');
  return screen;
}
