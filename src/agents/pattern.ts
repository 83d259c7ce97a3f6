import type { Context, Script } from 'node:vm';

/** Far more than a pattern needs for one screen, unless it backtracks without end. */
const LIMIT_MS = 200;

export type Pattern = Pick<RegExp, 'exec' | 'test'>;

/** JavaScript's syntax, where `^` and `$` match at each row and `(?i)` in front ignores case. Throws for a bad one. */
export function compilePattern(written: string): RegExp {
  const [source, flags] = written.startsWith('(?i)') ? [written.slice(4), 'im'] : [written, 'm'];
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses needless escapes such as `\-`, which are common.
    return new RegExp(source, flags);
  }
}

let runner: { script: Script; context: Context } | undefined;

/** A pattern from a settings file. One that runs out of time is given up, and matches nothing from then on. */
export class BoundedPattern implements Pattern {
  private isGivenUp = false;
  private readonly pattern: RegExp;
  private last?: { text: string; match: RegExpExecArray | null };

  constructor(
    written: string,
    private readonly onGivenUp: () => void,
  ) {
    this.pattern = compilePattern(written);
  }

  test(text: string): boolean {
    return this.exec(text) !== null;
  }

  exec(text: string): RegExpExecArray | null {
    while (!this.isGivenUp && this.last?.text !== text) this.attempt(text);
    return this.isGivenUp ? null : (this.last?.match ?? null);
  }

  private attempt(text: string): void {
    const vm = process.getBuiltinModule('node:vm');
    runner ??= { script: new vm.Script('run()'), context: vm.createContext() };
    runner.context.run = () => (this.last = { text, match: this.pattern.exec(text) });
    const before = process.cpuUsage();
    try {
      runner.script.runInContext(runner.context, { timeout: LIMIT_MS });
    } catch (error) {
      // Time also runs out on a busy machine, which is no fault of the pattern.
      const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      this.isGivenUp = !timedOut || process.cpuUsage(before).user / 1000 > LIMIT_MS / 10;
      if (this.isGivenUp) this.onGivenUp();
    }
  }
}
