import type { CommandGroup } from '../command.ts';
import { JSON_FLAG, type JsonOption } from '../output.ts';
import type { InboxOptions } from './inbox.ts';
import type { WaitFlags } from './wait.ts';

export const promptCommands: CommandGroup = (program) => {
  program
    .command('send <name> <text>')
    .description('submit a prompt, or queue it while the agent is busy; "-" reads stdin')
    .option(...JSON_FLAG)
    .action(async (name: string, text: string, options: JsonOption) =>
      (await import('./send.ts')).send(name, text, options),
    );

  program
    .command('wait <name>')
    .description('block until a session is done with its prompts, or has one of the given statuses')
    .option('--for <statuses>', 'statuses, with commas between them')
    .option('--timeout <duration>', 'give up with exit status 124 after seconds, or a time such as 10m')
    .option(...JSON_FLAG)
    .action(async (name: string, options: WaitFlags) => (await import('./wait.ts')).wait(name, options));

  program
    .command('interrupt <name>')
    .description("end the agent's turn, as its own key would")
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption) => (await import('./interrupt.ts')).interrupt(name, options));

  program
    .command('answer <name>')
    .description("print the agent's last reply, whole, also after the session has ended")
    .option(...JSON_FLAG)
    .action(async (name: string, options: JsonOption) => (await import('./answer.ts')).answer(name, options));

  program
    .command('inbox')
    .description('list all that waits for you: questions, failed turns, blocked hosts, reached limits')
    .option('--summary', "count the sessions in one short line, for tmux's status line")
    .option(...JSON_FLAG)
    .action(async (options: InboxOptions) => (await import('./inbox.ts')).inbox(options));

  program
    .command('next')
    .description('go to the session that has waited longest')
    .option(...JSON_FLAG)
    .action(async (options: JsonOption) => (await import('./inbox.ts')).next(options));

  program
    .command('tmux-conf')
    .description('print suggested tmux bindings and a status-line summary')
    .action(async () => void process.stdout.write((await import('./tmux-conf.ts')).TMUX_CONF));
};
