import type { Session } from '../../records/session.ts';
import { withBranch } from '../../sessions/review/merge.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { openPullRequest } from '../../sessions/review/pull-requests/open.ts';
import type { MainScreen } from '../actions.ts';
import { isOpen } from '../board/work.ts';
import { choose, message } from '../ui/dialogs.ts';
import { good } from '../ui/text.ts';
import { allowUnfinished } from './unfinished.ts';

/** It always asks, since a push cannot be taken back. */
export async function propose(dashboard: MainScreen, listed: Session): Promise<void> {
  const { ui } = dashboard;
  const { name, worktree, state } = withBranch(listed);
  const allowed = await allowUnfinished(ui, listed, 'Push');
  if (!allowed) return;
  const lines = [`This commits what is open, and pushes ${worktree.branch} with your own git credentials.`];
  const style = isOpen(state.pr)
    ? await choose(ui, { title: `Update the pull request of ${name}?`, lines }, [
        { keys: ['y'], label: 'push', value: { draft: false } },
      ])
    : await choose(ui, { title: `Open a pull request of ${name} into ${worktree.base}?`, lines }, [
        { keys: ['y'], label: 'open it', value: { draft: false } },
        { keys: ['d'], label: 'as a draft', value: { draft: true } },
      ]);
  if (!style) return;
  dashboard.runInBackground(`Pushing ${worktree.branch}…`, async () => {
    const session = withBranch(await findWork(ui.env, listed.id));
    const { outcome, url, warnings } = await openPullRequest(session, ui.env, { ...style, ...allowed });
    const verb = { opened: 'Opened', updated: 'Updated', pushed: 'Pushed' }[outcome];
    if (warnings.length > 0) {
      void message(ui, { title: `${verb} ${name}`, lines: [...warnings, ...(url ? ['', url] : [])], width: 200 });
    }
    return good(`${verb} ${outcome === 'pushed' ? worktree.branch : url}`);
  });
}
