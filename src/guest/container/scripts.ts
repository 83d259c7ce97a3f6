import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { watchPath } from '../../base/watch-path.ts';
import { ENTER_SCRIPT, SCRIPT_DIR, START_SCRIPT } from './protocol.ts';

const PID_FILE = `${SCRIPT_DIR}/pid`;

/** An engine sizes a terminal only after it has started the program, which could see no size at all. */
const AWAIT_SIZE = `
tries=0
while [ "$(stty size 2>/dev/null)" = '0 0' ] && [ $((tries += 1)) -lt 200 ]; do sleep 0.01; done`;

/** The environment goes in a script on a RAM disk, since the engine would show and store what its `exec` is given. */
export function writeEnterScript(env: Record<string, string>, unwanted: string[]): void {
  const lines = [
    AWAIT_SIZE,
    ...unwanted.map((name) => `unset ${quote(name)}`),
    ...Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}`),
    // A shell is wanted, whichever the image has.
    'if [ "$*" = bash ] && ! command -v bash >/dev/null; then set -- sh; fi',
    'exec "$@"',
  ];
  mkdirSync(SCRIPT_DIR, { recursive: true, mode: 0o700 });
  writeFileSync(ENTER_SCRIPT, `${lines.join('\n')}\n`, { mode: 0o600 });
}

/** Writes the script that starts the command, and resolves with its process id once the engine has run it. */
export function awaitStartScript(argv: string[]): Promise<number> {
  const lines = [`set -- ${argv.map(quote).join(' ')}`, `echo $$ >${PID_FILE}`, `. ${ENTER_SCRIPT}`];
  writeFileSync(START_SCRIPT, `${lines.join('\n')}\n`, { mode: 0o600 });
  writeFileSync(PID_FILE, '');
  return new Promise((resolve) => {
    const onChange = (): void => {
      const text = readFileSync(PID_FILE, 'latin1');
      if (!text.endsWith('\n')) return;
      unwatch();
      rmSync(PID_FILE);
      resolve(Number(text));
    };
    const unwatch = watchPath(PID_FILE, onChange, { persistent: true });
  });
}

/** Between single quotes every character but the quote stands for itself. */
function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
