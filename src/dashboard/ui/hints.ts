import { type Key, keyLabel } from './keys.ts';
import { accent, type Line, lineWidth, muted } from './text.ts';

export interface Hint {
  key: string;
  line: Line;
  x: number;
}

const GAP = 2;

/** Lays out the hints of the keys that apply. Where they do not fit, the last that are not pinned give way. */
export function layOutHints(keys: Key[], columns: number): Hint[] {
  const hints = keys
    .filter((key) => key.enabled && key.hint)
    .map(({ keys: [key = ''], hint, pinned }) => ({ key, pinned, line: [accent(keyLabel(key)), ' ', muted(hint)] }));
  while (hints.length > 1 && hints.reduce((sum, hint) => sum + lineWidth(hint.line) + GAP, -GAP) > columns) {
    const spare = hints.findLastIndex((hint) => !hint.pinned);
    hints.splice(Math.max(0, spare), 1);
  }
  let x = 0;
  return hints.map(({ key, line }) => {
    const hint = { key, line, x };
    x += lineWidth(line) + GAP;
    return hint;
  });
}

export function hintAt(hints: Hint[], x: number): Hint | undefined {
  return hints.find((hint) => x >= hint.x && x < hint.x + lineWidth(hint.line));
}
