import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { checkout, type World } from '../../fixtures/harness/index.ts';

const POLL_MS = 500;

/** The command line that runs a script under `srt`, with the workspace writable and these hosts allowed. */
export function underSrt(world: World, script: string, allowedDomains = ['github.com']): string[] {
  const settings = {
    network: { allowedDomains, deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: ['.'], denyWrite: [] },
  };
  const file = world.write('../srt.json', JSON.stringify(settings));
  return [join(checkout, 'fixtures/programs/node_modules/.bin/srt'), '-s', file, '-c', script];
}

/** Runs a command that must succeed, and returns what it printed. */
export async function output(world: World, argv: string[]): Promise<string> {
  const { code, stdout, stderr } = await world.exec(argv);
  if (code !== 0) throw new Error(`${argv.join(' ')} exited with ${code}:\n${stderr}`);
  return stdout;
}

/**
 * A model of how tmux session managers learn a status, and no real program: one `capture-pane` per session every half
 * second, spread evenly. It ends when the returned function is called.
 */
export function pollPanes(world: World, windows: string[], onScreen: (text: string) => void): () => void {
  let next = 0;
  const capture = (): void => {
    const args = ['capture-pane', '-p', '-t', windows[next++ % windows.length] ?? ''];
    execFile('tmux', args, { env: world.env }, (_error, text) => onScreen(text));
  };
  const began = performance.now();
  const timer = setInterval(() => {
    while (next < ((performance.now() - began) / POLL_MS) * windows.length) capture();
  }, POLL_MS / windows.length);
  return () => clearInterval(timer);
}
