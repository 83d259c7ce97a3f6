import type { CommandGroup } from '../command.ts';
import { JSON_FLAG } from '../output.ts';

export const taskCommands: CommandGroup = (program) => {
  program
    .command('compare')
    .description("show a group's sessions side by side: check, size, time, cost and answer")
    .argument('<group>')
    .option(...JSON_FLAG)
    .action(async (group, options) => (await import('./compare.ts')).compare(group, options));

  program
    .command('pick')
    .description('merge one member of a group and, once it has landed, remove the others with their work')
    .argument('<name>')
    .option('--squash', 'make one commit of it')
    .option('-m, --message <text>', 'the message for what is not committed yet, and for a squashed commit')
    .option('--rm', 'remove this session too')
    .option('-f, --force', 'merge it even if it is in a turn or has prompts queued')
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./pick.ts')).pick(name, options));
};
