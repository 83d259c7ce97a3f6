import { withBranch } from '../../sessions/review/merge.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { sendFeedback } from '../../sessions/review/pull-requests/feedback.ts';
import { openPullRequest, type PullRequestOptions } from '../../sessions/review/pull-requests/open.ts';
import { refreshPullRequest } from '../../sessions/review/pull-requests/refresh.ts';
import { note, report, warn, type JsonOption } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

type Options = JsonOption & PullRequestOptions & { status?: boolean; mend?: boolean };

export async function pr(name: string, options: Options): Promise<void> {
  const { env } = process;
  const prompter = terminalPrompter();
  const session = withBranch(await findWork(env, name), 'push');
  if (options.status) {
    const { status } = await refreshPullRequest(session, env);
    const checks = status.checks ? `checks ${status.checks}` : 'no checks';
    return report(options, { session: session.name, ...status }, () => `${status.url} is ${status.state}, ${checks}`);
  }
  if (options.mend) {
    const sent = await sendFeedback(session, { env, prompter });
    return report(options, { session: session.name, sent }, () => sent);
  }
  const result = await openPullRequest(session, env, { ...options, mayAsk: prompter !== undefined, onProgress: note });
  result.warnings.forEach(warn);
  if (result.outcome !== 'pushed') note(`${result.outcome} the pull request of ${session.name}`);
  report(options, { session: session.name, ...result }, () => result.url ?? '');
}
