import { spawn } from 'node-pty';
import { afterTest, type World } from '../../fixtures/harness/index.ts';

export interface Client {
  type(text: string): void;
  /** Resolves the moment that the text is drawn. */
  shown(text: string): Promise<void>;
}

/** A terminal that reacts to each byte as it comes. The tests' own terminal polls, which is too coarse for timing. */
export function openClient(world: World, [file = '', ...args]: string[]): Client {
  const pty = spawn(file, args, { env: world.env, cwd: world.project, cols: 200, rows: 70 });
  afterTest(() => pty.kill());
  return {
    type: (text) => pty.write(text),
    shown: (text) =>
      new Promise((resolve) => {
        let recent = '';
        const listening = pty.onData((data) => {
          recent = recent.slice(-text.length) + data;
          if (!recent.includes(text)) return;
          listening.dispose();
          resolve();
        });
      }),
  };
}
