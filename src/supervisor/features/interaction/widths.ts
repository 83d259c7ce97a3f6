import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { IUnicodeVersionProvider, Terminal } from '@xterm/headless';

/** xterm would let one cell grow without end, and with it the supervisor's memory. */
const MAX_MARKS_IN_A_CELL = 30;
/** The bit of a character's properties that says that it joins the cell before it. */
const JOINS = 1;

/** Makes emoji two columns wide, as they are in tmux. */
export function useModernWidths(terminal: Terminal): void {
  const register = (provider: IUnicodeVersionProvider): void => terminal.unicode.register(withBoundedCells(provider));
  new Unicode11Addon().activate({ unicode: { register } } as never);
  terminal.unicode.activeVersion = '11';
}

function withBoundedCells(provider: IUnicodeVersionProvider): IUnicodeVersionProvider {
  let marks = 0;
  return {
    version: provider.version,
    wcwidth: (codePoint) => provider.wcwidth(codePoint),
    charProperties: (codePoint, preceding) => {
      const properties = provider.charProperties(codePoint, marks < MAX_MARKS_IN_A_CELL ? preceding : 0);
      marks = properties & JOINS ? marks + 1 : 0;
      return properties;
    },
  };
}
