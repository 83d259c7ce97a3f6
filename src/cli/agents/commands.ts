import { Option } from 'commander';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';
import type { TestOptions } from './test.ts';

const AGENT = ['[agent]', 'its name; without one, the default agent'] as const;

export const agentCommands: CommandGroup = (program) => {
  const agent = program.command('agent').description('list, show and test the agents that sandmux knows');

  agent
    .command('list')
    .description('list the built-in agents and your own, and say which are installed')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./entries.ts')).listAgents(options));

  agent
    .command('show')
    .description("print an agent's entry, and where each key is set")
    .argument(...AGENT)
    .option(...JSON_FLAG)
    .action(async (name: string | undefined, options: JsonOption) =>
      (await import('./entries.ts')).showAgent(name, options),
    );

  agent
    .command('test')
    .description("try each claim of an agent's entry on the real program, against a mock model")
    .argument(...AGENT)
    .addOption(
      new Option('--runtime <name>', "the sandbox; without one, your default profile's").choices([
        'auto',
        'bwrap',
        'podman',
        'docker',
      ]),
    )
    .option('--timeout <time>', 'how long the agent has for each step; a start gets four times that', '30s')
    .option(...JSON_FLAG)
    .addHelpText('after', '\nIt needs no key and costs nothing. It exits with 1 if a claim fails.')
    .action(async (name: string | undefined, options: TestOptions) =>
      (await import('./test.ts')).runAgentTest(name, options),
    );
};
