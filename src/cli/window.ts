// The process in a window that sandmux opens for the dashboard or a shell. Its one argument is a folder with the job.
import { adoptEnv, pickEnv } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { takeWindowJob } from '../sessions/command-window.ts';
import { note } from './output.ts';

const job = takeWindowJob(process.argv[2] ?? '');
adoptEnv({ ...job.env, ...pickEnv(process.env, (name) => /^(TERM|TERM_PROGRAM\w*|TMUX|TMUX_PANE)$/.test(name)) });
try {
  if (job.show === 'shell') await (await import('./sessions/shell.ts')).shell(job.session, [], process.env);
  else await (await import('./dashboard.ts')).showDashboard(process.env, job.cwd, { detachAfter: !job.env.TMUX });
} catch (error) {
  // The window would close before this could be read.
  note(`${describeError(error)}\nPress Enter to close this window.`);
  await new Promise((resolve) => process.stdin.once('data', resolve).resume());
}
process.exit();
