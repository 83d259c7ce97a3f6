import type { Prompter } from '../base/prompter.ts';
import { printable } from '../base/text.ts';

/** Asks on the terminal. Where there is none, nothing may prompt. */
export function terminalPrompter(): Prompter | undefined {
  // Asking `isatty` leaves the streams of `process` unmade, and so leaves pipes in blocking mode for a sandbox.
  const { isatty } = process.getBuiltinModule('node:tty');
  return isatty(0) && isatty(2) ? { confirm, lendTerminal: (work) => work() } : undefined;
}

async function confirm(question: string, details: string[]): Promise<boolean> {
  const { createInterface } = await import('node:readline/promises');
  for (const line of details) process.stderr.write(`${printable(line)}\n`);
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ''), closed]);
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
