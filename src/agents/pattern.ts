import type { RE2JS } from 're2js';

/** Matching takes time in proportion to this, times the length of the text. A usual pattern has fewer than 100. */
const MAX_INSTRUCTIONS = 1000;

/** The whole match, then its first group. */
export type Match = { index: number; 0: string; 1?: string };

/** What both a `RegExp` and a pattern from a settings file can do. */
export interface Pattern {
  test(text: string): boolean;
  exec(text: string): Match | null;
}

/** For the shipped entries, which are known to be fast, and spare a session the loading of a second engine. */
export function shippedPattern(written: string): Pattern {
  return written.startsWith('(?i)') ? new RegExp(written.slice(4), 'imu') : new RegExp(written, 'mu');
}

/**
 * For a settings file. RE2 never backtracks. A time limit on V8's own engine would not do, since it cannot stop the
 * compiling of a pattern such as `(|)(|)(|)…x`. Throws for a bad pattern.
 */
export function safePattern(written: string): Pattern {
  const engine = loadEngine();
  const compiled = engine.compile(engine.translateRegExp(written), engine.MULTILINE);
  if (compiled.programSize() > MAX_INSTRUCTIONS) throw new Error('it is too large');
  const exec = (text: string): Match | null => {
    const matcher = compiled.matcher(text);
    if (!matcher.find()) return null;
    const group = compiled.groupCount() > 0 ? matcher.group(1) : null;
    return { index: matcher.start(), 0: matcher.group() ?? '', 1: group ?? undefined };
  };
  return { exec, test: (text) => compiled.matcher(text).find() };
}

/** Only a bundle has `require`, and there it uses the code cache. */
function loadEngine(): typeof RE2JS {
  const load =
    typeof require === 'function' ? require : process.getBuiltinModule('node:module').createRequire(import.meta.url);
  return (load('re2js') as { RE2JS: typeof RE2JS }).RE2JS;
}
