import type { Env } from '../../../base/env.ts';
import { describeError } from '../../../base/errors.ts';
import { storeDir } from '../../../git/checkpoints/store.ts';
import type { PullRequest, Session } from '../../../records/session.ts';
import type { Check } from './forge.ts';
import { askedNote, linkNote, reachPullRequest, storeStatus } from './stored.ts';

const WHILE_CHECKS_RUN_MS = 60_000;
const OTHERWISE_MS = 300_000;
/** With many pull requests, each is asked about less often, so that the user's own share of requests is left to them. */
const FOR_EACH_MS = 15_000;

let refreshing: Promise<string[]> | undefined;

/**
 * Asks about the open pull requests whose turn has come, and returns what went wrong. It can be called as often as is
 * convenient, also from several dashboards.
 */
export function refreshPullRequests(sessions: Session[], env: Env, now = Date.now()): Promise<string[]> {
  if (refreshing) return refreshing.then(() => []);
  refreshing = refreshDue(sessions, env, now).finally(() => (refreshing = undefined));
  return refreshing;
}

/** Asks about one session's pull request now. */
export async function refreshPullRequest(
  session: Session,
  env: Env,
): Promise<{ status: PullRequest; checks: Check[]; head: string }> {
  const { link, forge, api } = reachPullRequest(session, env);
  const request = await forge.read(api, link.proposal, link.number);
  const checks = await forge.checks(api, link.proposal, request);
  return { status: await storeStatus(session, env, request, checks), checks, head: request.head };
}

async function refreshDue(sessions: Session[], env: Env, now: number): Promise<string[]> {
  const open = sessions.filter(({ state: { pr } }) => pr?.state === 'open' || pr?.state === 'draft');
  const problems = new Set<string>();
  for (const session of open) {
    const dir = storeDir(env, session.id);
    try {
      const link = linkNote.read(dir);
      if (!link) continue;
      // After a push, the checks take a moment to appear.
      const isBusy = session.state.pr?.checks === 'pending' || now - link.pushedAt < OTHERWISE_MS;
      const pause = Math.max(isBusy ? WHILE_CHECKS_RUN_MS : OTHERWISE_MS, open.length * FOR_EACH_MS);
      if (Math.abs(now - (askedNote.read(dir) ?? 0)) < pause) continue;
      // Noted first, so that a failure is not tried again at once.
      askedNote.write(dir, now);
      await refreshPullRequest(session, env);
    } catch (error) {
      problems.add(describeError(error));
    }
  }
  return [...problems];
}
