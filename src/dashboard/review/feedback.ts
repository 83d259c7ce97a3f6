import { agentsOf } from '../../agents/table.ts';
import { inspectConfig } from '../../config/load.ts';
import type { Session } from '../../records/session.ts';
import { checkFailurePrompt, checkSession, lastCheck } from '../../sessions/review/check.ts';
import { deliver } from '../../sessions/review/deliver.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { sendFeedback } from '../../sessions/review/pull-requests/feedback.ts';
import * as reviewer from '../../sessions/review/reviewer.ts';
import type { MainScreen } from '../actions.ts';
import { isOpen } from '../board/work.ts';
import { busy, pick } from '../ui/dialogs.ts';
import { bad, good } from '../ui/text.ts';
import { allowUnfinished } from './unfinished.ts';

export async function startReview({ ui, launcher }: MainScreen, listed: Session): Promise<void> {
  const allowed = await allowUnfinished(ui, listed, 'Review');
  if (!allowed) return;
  const options = agentsOf(inspectConfig(ui.env, listed.project).config).map(({ name }) => ({
    label: name,
    note: name === listed.agent && 'wrote it',
    value: name,
  }));
  const agent = await pick(ui, { title: `Who reviews ${listed.name}?`, options, initial: listed.agent ?? undefined });
  if (!agent) return;
  const launch = await busy(ui, `Reading the changes of ${listed.name}`, async () =>
    reviewer.planReview(await findWork(ui.env, listed.id), launcher.caller, { agent, ...allowed }),
  );
  ui.background(() => launcher.start([launch]));
}

export function sendFindings(dashboard: MainScreen, session: Session): void {
  dashboard.runInBackground('Sending the findings…', async () => {
    const sent = await reviewer.sendFindings(session, dashboard.launcher.caller);
    return good(`Sent the findings of ${sent.reviewer.name} to ${sent.author.name}.`);
  });
}

export function runCheck(dashboard: MainScreen, { id, name }: Session): void {
  const { env } = dashboard.ui;
  dashboard.runInBackground(`Checking ${name}…`, async (signal) => {
    try {
      const { outcome, exitCode } = await checkSession(await findWork(env, id), env, { signal });
      if (outcome === 'passed') return good(`${name} passes its check.`);
      return [bad(`${name} fails its check with status ${exitCode}.`), ' v shows why, and b sends it back.'];
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  });
}

/** A check that has failed here comes first, since the files are then newer than the pull request's, or as bad. */
export function sendBack(dashboard: MainScreen, session: Session): void {
  const { ui, launcher } = dashboard;
  dashboard.runInBackground(`Collecting the feedback for ${session.name}…`, async () => {
    const check = await lastCheck(session, ui.env);
    if (check?.outcome !== 'failed')
      return isOpen(session.state.pr) && good(await sendFeedback(session, launcher.caller));
    await deliver(session, launcher.caller, checkFailurePrompt(check));
    return good(`Sent the check's output to ${session.name}.`);
  });
}
