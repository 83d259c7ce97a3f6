import type { Command } from 'commander';
import { UsageError } from '../base/errors.ts';
import { suggest } from '../config/suggest.ts';
import { agentCommands } from './agents/commands.ts';
import { containerCommands } from './containers/commands.ts';
import { doctorCommands } from './doctor/commands.ts';
import { launchCommands } from './launch/commands.ts';
import { mcpCommands } from './mcp/commands.ts';
import { policyCommands } from './policy/commands.ts';
import { promptCommands } from './prompts/commands.ts';
import { reviewCommands } from './review/commands.ts';
import { rootCommand } from './root.ts';
import { sessionCommands } from './sessions/commands.ts';
import { settingsCommands } from './settings/commands.ts';
import { signInCommands } from './sign-in/commands.ts';
import { siteCommands } from './sites/commands.ts';
import { taskCommands } from './tasks/commands.ts';
import { workingDirectory } from './working-directory.ts';

import packageJson from '../../package.json' with { type: 'json' };

/** Each under the heading that `--help` gives it. `profile test` joins a command that the settings group makes. */
const groups = [
  ['Starting:', launchCommands],
  ['Sessions:', sessionCommands],
  ['Prompts and attention:', promptCommands],
  ['Reviewing and landing work:', reviewCommands],
  ['Reviewing and landing work:', taskCommands],
  ['Settings:', settingsCommands],
  ['Settings:', mcpCommands],
  ['Settings:', agentCommands],
  ['Network and limits:', policyCommands],
  ['Signing in:', signInCommands],
  ['Other machines:', siteCommands],
  ['This machine:', containerCommands],
  ['This machine:', doctorCommands],
] as const;

/** The tree of commands. Help, completions and the reference page all come from it. `new` gets only its own group. */
export function createProgram(called?: string): Command {
  const program = rootCommand()
    .description(`${packageJson.description}.\nWith no command it opens the dashboard.`)
    .version(packageJson.version)
    .option('--popup', 'open a dashboard here that closes once a session is chosen');
  const needed = called === 'new' ? groups.slice(0, 1) : groups;
  for (const [heading, declare] of needed) declare(program.commandsGroup(heading));
  return program.helpCommand(true).allowExcessArguments().action(openDashboard);
}

async function openDashboard(options: { popup?: boolean }, program: Command): Promise<void> {
  const [word] = program.args;
  if (word !== undefined) {
    const names = program
      .createHelp()
      .visibleCommands(program)
      .map((command) => command.name());
    const cure = `${suggest(word, names, 'commands')}\nTo start a program of that name: sandmux new ${word}`;
    throw new UsageError(`"${word}" is not a command`, cure);
  }
  await (await import('./dashboard.ts')).openDashboard(process.env, workingDirectory(), options);
}
