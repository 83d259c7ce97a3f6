// The process in a window that is no session's. It is given `queue` and a process id, or a folder with the job of a dashboard or a shell.
import { adoptEnv, pickEnv } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { takeWindowJob } from '../sessions/command-window.ts';
import { note } from './output.ts';

const [, , argument = '', keeper] = process.argv;
if (argument === 'queue')
  void import('./tasks/queue-window.ts').then(({ runQueue }) => runQueue(Number(keeper))).then(exit);
else show(takeWindowJob(argument)).then(exit, showFailure);

function exit(): never {
  return process.exit();
}

async function show(job: ReturnType<typeof takeWindowJob>): Promise<unknown> {
  adoptEnv({ ...job.env, ...pickEnv(process.env, (name) => /^(TERM|TERM_PROGRAM\w*|TMUX|TMUX_PANE)$/.test(name)) });
  if (job.show === 'shell') return (await import('./sessions/shell.ts')).shellInWindow(job.session, process.env);
  if (job.show === 'remote') return (await import('../sessions/sites/window.ts')).showRemote(job.session, process.env);
  return (await import('./dashboard.ts')).showDashboard(process.env, job.cwd, { detachAfter: !job.env.TMUX });
}

/** The window would close before the message could be read. */
function showFailure(error: unknown): void {
  note(`${describeError(error)}\nPress Enter to close this window.`);
  process.stdin.once('data', () => process.exit(1)).resume();
}
