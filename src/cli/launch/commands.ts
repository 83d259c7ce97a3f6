import { InvalidArgumentError } from 'commander';
import type { GroupShape } from '../../sessions/tasks/group.ts';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG } from '../output.ts';
import { type LaunchOptions, onlyForNew, toRequest, withLaunchOptions } from './options.ts';
import { runCommand } from './run-command.ts';

const MAX_COUNT = 100;

export const launchCommands: CommandGroup = (program) => {
  withLaunchOptions(program.command('new').description('start a session in a new tmux window, and print its name'))
    .option('--count <number>', 'start a group of that many sessions, each in its own worktree', wholeNumber)
    .option('--each <agents>', 'start a group with one session for each agent, as in claude,codex', agentNames)
    .option('--on <site>', 'run it on that site, and not on this machine')
    .option(
      '--until-check <tries>',
      'run the check after each turn, and send a failure back at most that often',
      wholeNumber,
    )
    .option('--attach', 'go to its window')
    .option(...JSON_FLAG)
    .action(async (command: string[], { count, each, ...options }: LaunchOptions & GroupShape) => {
      const request = toRequest(command, options);
      if (count || each) return (await import('./group.ts')).newGroup(request, { count, each }, options);
      if (request.on !== undefined) return (await import('./new.ts')).newSession(request, options);
      // First, so that the supervisor loads its code while this process loads its own and makes the plan.
      const standby = await (await import('../../sessions/standby.ts')).openStandby(process.env, request.command);
      await (await import('./new.ts')).newSession(request, options, standby);
    });

  runCommand(program);

  withLaunchOptions(program.command('plan').description('show what a launch would do, and start nothing'))
    .addOption(onlyForNew())
    .option(...JSON_FLAG)
    .action(async (command: string[], options: LaunchOptions) =>
      (await import('./plan.ts')).showPlan(toRequest(command, options), options),
    );
};

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_COUNT) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_COUNT}.`);
}

function agentNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(/[\s,]+/).filter(Boolean);
  if (names.length > 0 && !names.some((name) => name.startsWith('-'))) return [...earlier, ...names];
  throw new InvalidArgumentError('Name the agents, as in claude,codex.');
}
