import { type Command, CommanderError } from 'commander';
import { CommandNotFoundError, describeError, errorCode, SandmuxError } from '../base/errors.ts';
import { note } from './output.ts';

/** Carries out this process's command line, and ends with the right exit code. */
export function execute(program: Command): void {
  let finished = false;
  let outputLost = false;

  // A reader that has had enough, as in `sandmux logs api | head`, is no failure, and no reason to leave work half done.
  process.stdout.on('error', (error) => {
    if (errorCode(error) === 'EPIPE' || outputLost) return;
    outputLost = true;
    note(`the output could not be written: ${describeError(error)}`);
  });
  process.stderr.on('error', () => undefined);
  process.on('uncaughtException', (error) => process.exit(fail(program, error)));
  // Node exits with 0 when nothing is left to wait for, also in the middle of a command.
  process.once('beforeExit', () => {
    if (!finished) process.exitCode = fail(program, new Error('the command ended before it was done'));
    if (outputLost) process.exitCode ||= program.args[0] === 'run' ? 125 : 1;
    // This spares Node the tearing down of its heap.
    process.exit();
  });
  void program
    .parseAsync()
    .catch((error: unknown) => (process.exitCode = fail(program, error)))
    .finally(() => (finished = true));
}

/** Reports the failure and returns the exit code. `run` keeps the low codes for its command. */
function fail(program: Command, error: unknown): number {
  const isRun = program.args[0] === 'run';
  if (error instanceof CommanderError) return error.exitCode && (isRun ? 125 : 2);
  note(process.env.SANDMUX_DEBUG && error instanceof Error ? String(error.stack) : describeError(error));
  if (isRun) return error instanceof CommandNotFoundError ? 127 : 125;
  return error instanceof SandmuxError ? error.exitCode : 1;
}
