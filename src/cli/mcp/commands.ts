import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';
import type { ImportOptions } from './import.ts';

export const mcpCommands: CommandGroup = (program) => {
  const mcp = program.command('mcp').description("list MCP servers, or import them from your agents' own settings");

  mcp
    .command('list')
    .description('list the MCP servers in the settings, and the profiles that give them')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./list.ts')).listServers(options));

  mcp
    .command('import')
    .description("show the MCP servers of your agents' own settings as [mcp.NAME] tables, without their secrets")
    .argument('[server...]', 'only the servers with these names')
    .option('--save', 'write them to your sandbox.toml without asking')
    .option('-p, --profile <name>', 'give them to this profile only')
    .option(...JSON_FLAG)
    .action(async (names: string[], options: ImportOptions) =>
      (await import('./import.ts')).importOwnServers(names, options),
    );
};
