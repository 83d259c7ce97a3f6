import { Option } from 'commander';
import type { AgentName } from '../../agents/agent.ts';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG } from '../output.ts';
import type { LoginOptions, LogoutOptions } from './login.ts';

export const signInCommands: CommandGroup = (program) => {
  program
    .command('login')
    .description('sign an agent in once, for later sessions')
    .argument('<agent>', 'a built-in agent, or one of your own')
    .option('--credentials <name>', "the set to save it in (default: the profile's)")
    .option('-p, --profile <name>', 'the profile of the sandbox that it signs in from')
    .addOption(
      new Option('--runtime <name>', 'what isolates that sandbox').choices(['auto', 'bwrap', 'podman', 'docker']),
    )
    .option(...JSON_FLAG)
    .action(async (name: AgentName, options: LoginOptions) => (await import('./login.ts')).login(name, options));
  program
    .command('logout')
    .description("forget an agent's saved sign-in")
    .argument('<agent>', 'a built-in agent, or one of your own')
    .option('--credentials <name>', "the set to take it from (default: the profile's)")
    .option(...JSON_FLAG)
    .action(async (name: AgentName, options: LogoutOptions) => (await import('./login.ts')).logout(name, options));
};
