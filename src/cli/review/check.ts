import { stripVTControlCharacters } from 'node:util';
import { SandmuxError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import { checkSession } from '../../sessions/review/check.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { report, type JsonOption } from '../output.ts';

export async function check(name: string, options: JsonOption): Promise<void> {
  const session = await findWork(process.env, name);
  const result = await checkSession(session, process.env, { onOutput });
  const passed = result.outcome === 'passed';
  report(options, { session: session.name, ...result }, () => (passed ? `${session.name} passes the check.` : ''));
  if (!passed) throw new SandmuxError(`${session.name} fails the check, with status ${result.exitCode}`);
}

/** Shows what a sandbox prints, without its control codes. */
export function onOutput(data: Buffer): void {
  process.stderr.write(printable(stripVTControlCharacters(data.toString()).replace(/\r\n?/g, '\n')));
}
