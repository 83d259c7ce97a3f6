import type { CommandGroup } from '../command.ts';
import { type LaunchOptions, onlyForNew, toRequest, withLaunchOptions } from './options.ts';

export const runCommand: CommandGroup = (program) => {
  withLaunchOptions(program.command('run').description('the same launch in this terminal, without tmux'))
    .addOption(onlyForNew())
    .action(async (command: string[], options: LaunchOptions) =>
      (await import('./run.ts')).run(toRequest(command, options)),
    );
};
