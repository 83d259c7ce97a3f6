import { InvalidArgumentError, Option } from 'commander';
import type { CommandGroup } from '../command.ts';
import { JSON_FLAG } from '../output.ts';

export const reviewCommands: CommandGroup = (program) => {
  program
    .command('diff')
    .description('show all that a session changed, new files included')
    .argument('<name>')
    .option('--turn', 'only its last turn')
    .option('--stat', 'only the files, with their lines added and removed')
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./diff.ts')).diff(name, options));

  program
    .command('check')
    .description("run the `check` command on a session's files, in a sandbox, and keep the result")
    .argument('<name>')
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./check.ts')).check(name, options));

  program
    .command('review')
    .description("start an agent that reads and tests a session's work in a copy, and print its name")
    .argument('<name>')
    .option('--agent <agent>', "the reviewer, in place of the session's own agent")
    .option('--model <model>', "the reviewer's model")
    .option('-f, --force', 'review a session even if it is in a turn or has prompts queued')
    .addOption(
      new Option('--send', "start none, and send a finished review's findings to the author").conflicts([
        'agent',
        'model',
      ]),
    )
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./review.ts')).review(name, options));

  program
    .command('sync')
    .description("bring the base's new commits into sessions' worktrees, and keep their uncommitted work")
    .argument('[name...]')
    .option('--all', 'all sessions that have a worktree')
    .option('--mend', 'send a conflict to the agent to mend, and start it if it has stopped')
    .option('-f, --force', 'sync a session even if it is in a turn or has prompts queued')
    .option(...JSON_FLAG)
    .action(async (names, options) => (await import('./sync.ts')).sync(names, options));

  program
    .command('commit')
    .description("commit a session's work, with the project's hooks run in a sandbox")
    .argument('<name>')
    .option('-m, --message <text>', "the commit message, in place of one made from the task and the agent's reply")
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./commit.ts')).commit(name, options));

  program
    .command('merge')
    .description('land sessions on their base branch, one after another, each once its check passes')
    .argument('<name...>')
    .option('--squash', 'make one commit of each')
    .option('-m, --message <text>', 'the message for what is not committed yet, and for a squashed commit')
    .option('--rm', 'remove each session once it has landed')
    .option('--mend', 'send a conflict or a failed check to the agent to mend')
    .option('-f, --force', 'merge a session even if it is in a turn or has prompts queued')
    .option(...JSON_FLAG)
    .action(async (names, options) => (await import('./merge.ts')).merge(names, options));

  const proposing = ['draft', 'title', 'message', 'force'];
  program
    .command('pr')
    .description("commit and push a session's branch, open or update its pull request, and print the address")
    .argument('<name>')
    .option('--draft', 'open it as a draft')
    .option('--title <text>', 'its title, in place of one made from the task')
    .option('-m, --message <text>', 'the message for what is not committed yet')
    .option('-f, --force', 'take the work even if it is in a turn or has prompts queued; this forces no push')
    .addOption(
      new Option('--status', 'push nothing, and ask for its state and checks').conflicts([...proposing, 'mend']),
    )
    .addOption(
      new Option('--mend', 'push nothing, and send failed checks and new comments to the agent').conflicts(proposing),
    )
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./pr.ts')).pr(name, options));

  program
    .command('undo')
    .description('take back the last turn, or the last undo, and keep what has been changed since')
    .argument('<name>')
    .option('--to <number>', 'return all files to that checkpoint', checkpointNumber)
    .option('--list', 'list the checkpoints')
    .option('--dry-run', 'only show what would be reverted')
    .option('-y, --yes', 'do not ask, even in a shared checkout')
    .option('-f, --force', 'like --yes, and also take back later changes to the same lines')
    .option(...JSON_FLAG)
    .action(async (name, options) => (await import('./undo.ts')).undo(name, options));
};

function checkpointNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number from `sandmux undo NAME --list`.');
}
