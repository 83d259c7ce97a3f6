import { Argument, type Command } from 'commander';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';
import type { Shell } from './completion/scripts.ts';
import type { FileOptions } from './options.ts';

const PROJECT_FLAG = ['--project', "use the project's sandbox.toml in place of your own"] as const;
const KEY = ['<key>', 'a dotted key, such as sandbox.network or profiles.work.disk'] as const;

const SET_HELP = `
Values:
  -              reads the value from stdin: text exactly as it is, a list one entry a line
  false          for a text or a limit: none, whatever lies below (pipe it in to store the word)
  a b c          the entries of a list; a TOML list such as '["a", "b"]' works too
  -- --project   after --, a value may look like one of this command's own options`;

const COMPLETION_HELP = `
To use it:
  bash   add to ~/.bashrc:                 source <(sandmux completion bash)
  zsh    add to ~/.zshrc, after compinit:  source <(sandmux completion zsh)
  fish   run once:                         mkdir -p ~/.config/fish/completions
                                           sandmux completion fish > ~/.config/fish/completions/sandmux.fish`;

export const settingsCommands: CommandGroup = (program) => {
  configCommands(program.command('config').description('read and change settings'));

  program
    .command('trust')
    .description("accept the project's sandbox.toml as it is now")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./trust.ts')).trustProject(options));

  profileCommands(program.command('profile').description('list, explain, test and import profiles'));

  program
    .command('completion')
    .description('print the script that completes sandmux commands in a shell')
    .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', COMPLETION_HELP)
    .action(async (shell: Shell) => {
      process.stdout.write((await import('./completion/scripts.ts')).COMPLETION_SCRIPTS[shell]);
    });

  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action(async (words: string[]) => (await import('./completion/answer.ts')).printAnswer(program, words));
};

function configCommands(config: Command): void {
  config
    .command('get')
    .description('print a value from your file, or else the one that it inherits')
    .argument(...KEY)
    .option(...PROJECT_FLAG)
    .option(...JSON_FLAG)
    .action(async (key: string, options: FileOptions) => (await import('./values.ts')).getValue(key, options));

  config
    .command('set')
    .description('save a value, keeping the rest of the file as it is')
    .argument(...KEY)
    // Not required here, so that KEY=VALUE gets a cure of its own.
    .usage('[options] <key> <value...>')
    .argument('[value...]', 'the value, the entries of a list, or - for stdin')
    .option(...PROJECT_FLAG)
    // A value may start with a dash.
    .allowUnknownOption()
    .addHelpText('after', SET_HELP)
    .action(async (key: string, words: string[], options: FileOptions) =>
      (await import('./values.ts')).setValue(key, words, options),
    );

  config
    .command('unset')
    .description('remove a value, or with profiles.NAME a whole profile')
    .argument(...KEY)
    .option(...PROJECT_FLAG)
    .action(async (key: string, options: FileOptions) => (await import('./values.ts')).unsetValue(key, options));

  config
    .command('check')
    .description("validate your file and the project's, and show what an untrusted one would change")
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./check.ts')).checkFiles(options));

  config
    .command('edit')
    .description('open the file in $VISUAL or $EDITOR, and save it once it is valid')
    .option(...PROJECT_FLAG)
    .action(async (options: FileOptions) => (await import('./edit.ts')).editFile(options));

  config
    .command('schema')
    .description('print the JSON Schema of sandbox.toml')
    .option(...JSON_FLAG)
    .action(async () => (await import('./check.ts')).printSchema());
}

function profileCommands(profile: Command): void {
  profile
    .command('list')
    .description('list the profiles with their roles')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./profiles.ts')).printProfiles(options));

  profile
    .command('show')
    .description("show a profile's settings and where each came from")
    .argument('[profile]', 'a profile or a role; without one, the default profile')
    .option(...JSON_FLAG)
    .action(async (name: string | undefined, options: JsonOption) =>
      (await import('./profiles.ts')).showProfile(name, options),
    );

  profile
    .command('import')
    .description("print profiles from YAML or from Claude's settings.local.json as TOML")
    .argument('<file>', 'the file to read, or - for stdin')
    .option('--save', 'write them to your sandbox.toml')
    .option(...PROJECT_FLAG)
    .option(...JSON_FLAG)
    .action(async (file: string, options: FileOptions) => (await import('./import.ts')).importFile(file, options));
}
