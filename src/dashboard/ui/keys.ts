import { accent, type Line, lineWidth, muted } from './text.ts';

/** One row of a key table. It gives dispatch, the hint bar, the help screen and the keys page. */
export interface Binding<T> {
  /** By tmux's names; see `Input`. */
  keys: string[];
  /** What it does, for help. */
  help: string;
  /** A word or two for the hint bar. Without it the key is in help only. */
  hint?: string;
  /** Stays in the hint bar when that is too narrow for all. */
  pinned?: boolean;
  /** While this is false the key does nothing and has no hint. */
  when?(target: T): boolean;
  /** While this is false the key works, but has no hint. */
  suggested?(target: T): boolean;
  /** What it throws is shown in a message box. */
  run(target: T, key: string): unknown;
}

export interface KeyTable<T> {
  title: string;
  bindings: Binding<T>[];
}

/** A binding that knows what it acts on. */
export interface Key extends Pick<Binding<never>, 'keys' | 'help' | 'hint' | 'pinned'> {
  enabled: boolean;
  run(key: string): unknown;
}

export function bind<T>(table: KeyTable<T>, target: T): Key[] {
  return table.bindings.map((binding) => ({
    ...binding,
    hint: (binding.suggested?.(target) ?? true) ? binding.hint : undefined,
    enabled: binding.when?.(target) ?? true,
    run: (key) => binding.run(target, key),
  }));
}

const SHOWN_AS: Record<string, string> = {
  Up: '↑',
  Down: '↓',
  Left: '←',
  Right: '→',
  Escape: 'Esc',
  BSpace: 'Backspace',
  BTab: 'Shift-Tab',
  PageUp: 'PgUp',
  PageDown: 'PgDn',
};

/** A key as it is printed on a keyboard. */
export function keyLabel(key: string): string {
  const [, modifier, name = key] = /^([CM])-(.+)$/.exec(key) ?? [];
  if (!modifier) return SHOWN_AS[name] ?? name;
  return `${modifier === 'C' ? 'Ctrl' : 'Alt'}-${SHOWN_AS[name] ?? name.replace(/^./, (first) => first.toUpperCase())}`;
}

export function keyLabels(keys: string[]): string[] {
  return keys.join('') === '123456789' ? ['1–9'] : keys.map(keyLabel);
}

export const HINT_GAP = '  ';

/** The hints of the keys that apply. Where they do not fit, the last that are not pinned give way. */
export function hintsFor(keys: Key[], columns: number): { key: string; line: Line }[] {
  const hints = keys
    .filter((key) => key.enabled && key.hint)
    .map(({ keys: [key = ''], hint, pinned }) => ({ key, pinned, line: [accent(keyLabel(key)), ' ', muted(hint)] }));
  while (
    hints.length > 1 &&
    hints.reduce((sum, hint) => sum + lineWidth([hint.line, HINT_GAP]), -HINT_GAP.length) > columns
  ) {
    const spare = hints.findLastIndex((hint) => !hint.pinned);
    hints.splice(Math.max(0, spare), 1);
  }
  return hints;
}
