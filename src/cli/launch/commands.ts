import type { CommandGroup } from '../command.ts';
import { JSON_FLAG } from '../output.ts';
import { type LaunchOptions, toRequest, withLaunchOptions } from './options.ts';

export const launchCommands: CommandGroup = (program) => {
  withLaunchOptions(program.command('new').description('start a session in a new tmux window, and print its name'))
    .option('--attach', 'go to its window')
    .option(...JSON_FLAG)
    .action(async (command: string[], options: LaunchOptions) => {
      const request = toRequest(command, options);
      // First, so that the supervisor loads its code while this process loads its own and makes the plan.
      const standby = await (await import('../../sessions/standby.ts')).openStandby(process.env, request.command);
      await (await import('./new.ts')).newSession(request, options, standby);
    });

  withLaunchOptions(program.command('run').description('the same launch in this terminal, without tmux')).action(
    async (command: string[], options: LaunchOptions) => (await import('./run.ts')).run(toRequest(command, options)),
  );

  withLaunchOptions(program.command('plan').description('show what a launch would do, and start nothing'))
    .option(...JSON_FLAG)
    .action(async (command: string[], options: LaunchOptions) =>
      (await import('./plan.ts')).showPlan(toRequest(command, options), options),
    );
};
