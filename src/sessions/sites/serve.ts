import { adoptEnv, pickEnv } from '../../base/env.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { holdPod } from '../../sites/kubernetes/door.ts';
import { linkOperations } from '../../sites/link/operations.ts';
import type { AnyOperation } from '../../sites/operation.ts';
import { serve } from '../../sites/server.ts';
import { workOperations } from '../site-work/operations.ts';
import { examineSite } from './examine.ts';
import { launchAtSite } from './launch-at-site.ts';
import { sessionOperations } from './operations.ts';
import { standByAtSite } from './standby-at-site.ts';
import { terminalOperations } from './terminal-at-site.ts';
import { watchAtSite } from './watch-at-site.ts';

const OPERATIONS: AnyOperation[] = [
  watchAtSite,
  standByAtSite,
  launchAtSite,
  examineSite,
  ...linkOperations,
  ...sessionOperations,
  ...terminalOperations,
  ...workOperations,
];

/** What belongs to the ssh login, and would be stale or unwelcome in a session that outlasts it. */
const OF_THE_LOGIN = /^(SSH_|TMUX)/;

/** The server at a site. */
export async function serveSite(): Promise<void> {
  const env = pickEnv(process.env, (name) => !OF_THE_LOGIN.test(name));
  // Its own tmux server, and without a locale tmux would show no character beyond ASCII.
  adoptEnv({ LANG: 'C.UTF-8', ...env, TERM: 'xterm-256color', TMUX_TMPDIR: ensureRuntimeDir(env) });
  if (env.SANDMUX_POD) await holdPod(env);
  return serve(OPERATIONS, { ...process.env });
}
