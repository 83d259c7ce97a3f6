import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';
import type { ForkOptions, ManyOptions, PruneOptions, UsageOptions } from './options.ts';

const manage = (): Promise<typeof import('./manage.ts')> => import('./manage.ts');

export const sessionCommands: CommandGroup = (program) => {
  program
    .command('list')
    .alias('ls')
    .description('list the sessions')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./list.ts')).list(options));

  program
    .command('attach <name>')
    .description("go to a session's window, restarting it if it had stopped")
    .action(async (name: string) => (await manage()).attach(name));

  program
    .command('stop [names...]')
    .description('end the processes and keep the record')
    .option('--all', 'every session')
    .option(...JSON_FLAG)
    .action(async (names: string[], options: ManyOptions) => (await manage()).stop(names, options));

  program
    .command('hibernate <names...>')
    .description("free an idle agent's memory now; a key, attach, send or shell wakes it")
    .option(...JSON_FLAG)
    .action(async (names: string[], options: JsonOption) => (await manage()).hibernate(names, options));

  program
    .command('restart [names...]')
    .description('start again in the same conversation, with the settings as they are now')
    .option('--all', 'every session')
    .option('--fresh', 'begin a new conversation')
    .option(...JSON_FLAG)
    .action(async (names: string[], options: ManyOptions) => (await manage()).restart(names, options));

  program
    .command('fork <name> <new>')
    .description("start a session on the branch <new>, with a copy of that one's files and conversation")
    .option('--prompt <text>', 'its next prompt')
    .option('--fresh', 'copy only the files, and begin a new conversation')
    .option(...JSON_FLAG)
    .action(async (name: string, to: string, options: ForkOptions) =>
      (await import('./fork.ts')).fork(name, to, options),
    );

  program
    .command('publish <name> <port>')
    .description("make a port of a running session reachable on the host's loopback")
    .option(...JSON_FLAG)
    .action(async (name: string, port: string, options: JsonOption) =>
      (await import('./publish.ts')).publish(name, port, options),
    );

  program
    .command('rename <name> <new>')
    .description('give a session another name')
    .option(...JSON_FLAG)
    .action(async (name: string, to: string, options: JsonOption) => (await manage()).rename(name, to, options));

  program
    .command('rm <names...>')
    .description('stop sessions and remove their records, logs, checkpoints and worktrees')
    .option('-f, --force', 'also drop work that exists nowhere else')
    .option(...JSON_FLAG)
    .action(async (names: string[], options: ManyOptions) => (await manage()).remove(names, options));

  program
    .command('prune')
    .description('remove stopped sessions that are merged or empty, and caches and Jobs that no session uses')
    .option('--dry-run', 'only list them')
    .option('--volumes', 'in a cluster, also delete the volumes that no session uses, with any work on them')
    .option(...JSON_FLAG)
    .action(async (options: PruneOptions) => (await import('./prune.ts')).pruneAll(options));

  program
    .command('logs <name>')
    .description('print the conversation, scrollback and screen as plain text, also after the session has ended')
    .option('--screen', 'leave out the conversation')
    .option('--network', 'print the hosts that were allowed and refused instead')
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption) => (await import('./logs.ts')).logs(name, options));

  program
    .command('usage')
    .description('print tokens and cost by session, project and model')
    .option('--since <when>', 'only the last 12h or 7d, or from a date such as 2026-01-31')
    .option(...JSON_FLAG)
    .action(async (options: UsageOptions) => (await import('./usage.ts')).showUsage(options));

  program
    .command('shell <name> [command...]')
    .description("open a shell, or run a command, inside a running session's sandbox")
    .passThroughOptions()
    .action(async (name: string, words: string[]) => {
      const command = words[0] === '--' ? words.slice(1) : words;
      process.exitCode = await (await import('./shell.ts')).shell(name, command, process.env);
    });
};
