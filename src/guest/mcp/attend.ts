import type { Readable, Writable } from 'node:stream';
import type { ChildProcessWithoutNullStreams } from '../../base/spawn.ts';
import type { Failure } from './protocol.ts';

const KEPT_OUTPUT = 4000;
/** Agents give up on a server after 30 seconds or more, and say so only in a menu. */
export const SILENCE_MS = 25_000;
/** A child of the server may keep its output open. */
const LAST_OUTPUT_MS = 500;
/** What an agent, or the end of a session, sends to a server's whole group. */
const PARTING_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'];

/**
 * Joins a server's stdio to its agent's, and resolves with its exit code. `report` is called with no failure at the
 * server's first answer, and with one if it stays silent or ends before the agent has done with it.
 */
export function attend(
  server: ChildProcessWithoutNullStreams,
  agent: { input: Readable; output: Writable },
  report: (failure?: Failure) => void,
  silenceMs = SILENCE_MS,
): Promise<number> {
  let [output, hasAnswered, isDismissed] = ['', false, false];
  const silence = setTimeout(() => report({ what: `has not answered in ${silenceMs / 1000} s`, output }), silenceMs);
  server.stderr.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  server.stdout.on('data', function untilAnswer(data: Buffer) {
    // A server that is called wrongly may print its usage here.
    if (!data.includes('"jsonrpc"') && !/^\s*\{/.test(data.toString('latin1', 0, 8))) {
      output = (output + data.toString()).slice(-KEPT_OUTPUT);
      return;
    }
    server.stdout.off('data', untilAnswer);
    hasAnswered = true;
    clearTimeout(silence);
    report();
  });
  server.stdout.pipe(agent.output, { end: false });
  agent.input.once('end', () => (isDismissed = true)).pipe(server.stdin.on('error', () => undefined));

  return new Promise((resolve) => {
    let hasEnded = false;
    let lastOutput: NodeJS.Timeout | undefined;
    const end = (code: number | null, signal: string | null, cause?: string): void => {
      if (hasEnded) return;
      hasEnded = true;
      for (const timer of [silence, lastOutput]) clearTimeout(timer);
      const how = cause ?? (signal ? `it got ${signal}` : `it ended with status ${code}`);
      const isAskedFor = !cause && (server.killed || PARTING_SIGNALS.includes(signal ?? ''));
      if (!isAskedFor && !(isDismissed && (hasAnswered || code === 0)))
        report({ what: `${hasAnswered ? 'has stopped' : 'failed to start'}: ${how}`, output });
      resolve(code ?? 1);
    };
    server.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      end(127, null, code === 'ENOENT' ? `${server.spawnfile}: command not found` : message),
    );
    server
      .once('exit', (code, signal) => (lastOutput = setTimeout(end, LAST_OUTPUT_MS, code, signal)))
      .once('close', end);
  });
}
