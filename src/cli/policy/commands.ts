import type { Command } from 'commander';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';
import type { AllowOptions, ContinueOptions, ProfileTestOptions } from './options.ts';

const NAME = ['<name>', "the session's name"] as const;

export const policyCommands: CommandGroup = (program) => {
  program
    .command('allow')
    .description('let a running session reach a host')
    .argument(...NAME)
    .argument('<host>', 'HOST, *.HOST or an address, with :PORT where that is not 80 or 443')
    .option('--save', "also write it to the session's profile, in your sandbox.toml")
    .option(...JSON_FLAG)
    .action(async (name: string, host: string, options: AllowOptions) =>
      (await import('./hosts.ts')).allowHost(name, host, options),
    );

  program
    .command('deny')
    .description('refuse a host to a running session, and cut its connections to it')
    .argument(...NAME)
    .argument('<host>', 'HOST, *.HOST or an address')
    .option(...JSON_FLAG)
    .action(async (name: string, host: string, options: JsonOption) =>
      (await import('./hosts.ts')).denyHost(name, host, options),
    );

  program
    .command('continue')
    .description('try a failed turn again, or raise a limit and let a paused session go on')
    .argument(...NAME)
    .option('--disk <size>', 'the new total, such as 4GB')
    .option('--memory <size>', 'the new total, such as 8GB')
    .option('--max-processes <count>', 'the new total')
    .option('--timeout <time>', 'the new total, such as 2h')
    .option('--max-tokens <count>', 'the new total')
    .option('--max-cost <dollars>', 'the new total, such as 12.50')
    .option(...JSON_FLAG)
    .addHelpText('after', '\nWith no option, each limit that was reached grows by its own amount.')
    .action(async (name: string, options: ContinueOptions) =>
      (await import('./continue.ts')).continueSession(name, options),
    );

  profileCommand(program)
    .command('test')
    .description("try each of a profile's promises from inside real sandboxes")
    .argument('[profile]', 'a profile or a role; without one, the default profile')
    .option('--runtime <name>', 'bwrap, podman, docker or auto')
    .option(...JSON_FLAG)
    .action(async (name: string | undefined, options: ProfileTestOptions) =>
      (await import('./profile-test.ts')).testProfile(name, options),
    );
};

function profileCommand(program: Command): Command {
  return program.commands.find((command) => command.name() === 'profile') ?? program.command('profile');
}
