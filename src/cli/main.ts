import { CommanderError } from 'commander';
import { CommandNotFoundError, describeError, errorCode, SandmuxError } from '../base/errors.ts';
import { sweep } from '../records/sweep.ts';
import { note, warn } from './output.ts';
import { createProgram } from './program.ts';

const program = createProgram();
program.hook('preAction', async () => {
  for (const problem of await sweep(process.env)) warn(problem);
});

// A reader that has had enough, as in `sandmux logs api | head`, is no failure.
process.on('uncaughtException', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : fail(error)));
program.parseAsync().catch((error: unknown) => (process.exitCode = fail(error)));

/** Reports the failure and returns the exit code. `run` keeps the low codes for its command. */
function fail(error: unknown): number {
  const isRun = program.args[0] === 'run';
  if (error instanceof CommanderError) return error.exitCode && (isRun ? 125 : 2);
  note(process.env.SANDMUX_DEBUG && error instanceof Error ? String(error.stack) : describeError(error));
  if (isRun) return error instanceof CommandNotFoundError ? 127 : 125;
  return error instanceof SandmuxError ? error.exitCode : 1;
}
