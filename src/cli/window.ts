// The process in a window that sandmux opens for the dashboard or a shell. Its one argument is a folder with the job.
import { adoptEnv, pickEnv } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { takeWindowJob } from '../sessions/command-window.ts';
import { note } from './output.ts';

const job = takeWindowJob(process.argv[2] ?? '');
adoptEnv({ ...job.env, ...pickEnv(process.env, (name) => /^(TERM|TERM_PROGRAM\w*|TMUX|TMUX_PANE)$/.test(name)) });
show().then(() => process.exit(), showFailure);

async function show(): Promise<unknown> {
  if (job.show === 'shell') return (await import('./sessions/shell.ts')).shellInWindow(job.session, process.env);
  if (job.show === 'remote') return (await import('../sessions/sites/window.ts')).showRemote(job.session, process.env);
  return (await import('./dashboard.ts')).showDashboard(process.env, job.cwd, { detachAfter: !job.env.TMUX });
}

/** The window would close before the message could be read. */
function showFailure(error: unknown): void {
  note(`${describeError(error)}\nPress Enter to close this window.`);
  process.stdin.once('data', () => process.exit(1)).resume();
}
