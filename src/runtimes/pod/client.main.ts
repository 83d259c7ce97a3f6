// What an engine's `exec` is to a container: `terminal DIR ARGS` or `pipes DIR ARGS` runs `/bin/sh ARGS` in the agent's
// container on this process's stdio. `contents` prints what that container holds.
import { printable } from '../../base/text.ts';
import { spawnSync } from '../../base/spawn.ts';
import { Bridge } from '../container/bridge.ts';
import { ask, type TerminalSize } from './protocol.ts';

/** What a container that was killed ends with. */
const KILLED = 137;

const [mode, dir = '/', ...args] = process.argv.slice(2);

(mode === 'contents' ? printContents() : exec(mode === 'terminal')).then(
  (code) => process.exit(code),
  (error: Error) => {
    console.error(`sandmux: lost the agent's container: ${printable(error.message)}`);
    process.exit(KILLED);
  },
);

async function printContents(): Promise<number> {
  const contents = await ask({ type: 'contents' });
  await new Promise((resolve) => process.stdout.write(JSON.stringify(contents ?? null), resolve));
  return 0;
}

async function exec(isTerminal: boolean): Promise<number> {
  // Node's own raw mode would still turn each newline into two characters. It restores the terminal as it exits.
  if (isTerminal) spawnSync('/bin/stty', ['raw', '-echo', '-iexten'], { stdio: 'inherit' });
  const size = (): TerminalSize => ({ columns: process.stdout.columns, rows: process.stdout.rows });
  const bridge = new Bridge([], { terminal: false, pipes: () => process, onConnection: () => undefined });
  let resize = (): void => undefined;
  process.stdout.on('resize', () => resize());
  const question = { type: 'exec', args, dir, size: isTerminal ? size() : undefined } as const;
  const code = await ask(question, (tunnel) => {
    bridge.serve(tunnel);
    resize = () => tunnel.send({ type: 'resize', size: size() });
    // The terminal may have changed while the connection was made.
    if (isTerminal) setImmediate(resize);
  });
  await bridge.drained();
  return Number(code) & 255;
}
