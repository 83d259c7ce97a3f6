import { number, object, string, type ZodMiniType } from 'zod/mini';
import type { Env } from '../../../base/env.ts';
import { SandmuxError } from '../../../base/errors.ts';
import { printable } from '../../../base/text.ts';
import { noteSquash } from '../../../git/checkpoints/history.ts';
import { pullRequestNote } from '../../../git/checkpoints/standing.ts';
import { storeDir, storeNote } from '../../../git/checkpoints/store.ts';
import type { PullRequest, Session } from '../../../records/session.ts';
import { withBranch } from '../merge.ts';
import { openSessionStore, refresh } from '../open.ts';
import { connect, type ForgeName, FORGES } from './connect.ts';
import type { Api, Check, Described, Forge, Proposal, Text } from './forge.ts';

/** Which pull request a session has. */
export interface Link {
  forge: ForgeName;
  proposal: Proposal;
  number: number;
  /** When the branch was last pushed, by `Date.now()`. */
  pushedAt: number;
  /** The title and the body that sandmux wrote. While they are unchanged, it may write them again. */
  written: Partial<Text>;
}

export const linkNote = storeNote(
  'pull-request',
  () =>
    object({
      ...{ forge: string(), number: number(), pushedAt: number(), written: object({}) },
      proposal: object({ host: string(), source: string(), target: string(), branch: string(), base: string() }),
    }) as ZodMiniType<Link>,
);

/** When the server was last asked, by any dashboard or command. */
export const askedNote = storeNote('pull-request-asked', () => number());

export function reachPullRequest({ id, name, worktree }: Session, env: Env): { link: Link; forge: Forge; api: Api } {
  const link = linkNote.read(storeDir(env, id));
  if (!link || !worktree)
    throw new SandmuxError(`${name} has no pull request`, `Open one with \`sandmux pr ${name}\`.`);
  const forge = FORGES[link.forge];
  const api = connect(forge, link.proposal.host, worktree, env);
  if (api) return { link, forge, api };
  throw new SandmuxError(
    `the pull request of ${name} cannot be read without ${forge.program}`,
    'Install that program.',
  );
}

/** Keeps what the server has said, and shows it in the session's state. */
export async function storeStatus(
  session: Session,
  env: Env,
  request: Described,
  checks: Check[],
): Promise<PullRequest> {
  const { url, state, head, mergedAs } = request;
  const outcomes = checks.map(({ outcome }) => outcome);
  const worst = (['failed', 'pending', 'passed'] as const).find((outcome) => outcomes.includes(outcome));
  const status: PullRequest = { url: printable(url), state, checks: worst ?? null };
  askedNote.write(storeDir(env, session.id), Date.now());
  const isSame = (other?: PullRequest): boolean => JSON.stringify(other) === JSON.stringify(status);
  if (isSame(session.state.pr) && isSame(pullRequestNote.read(storeDir(env, session.id))?.status)) return status;
  const store = session.site
    ? await (await import('../../site-work/mirror.ts')).openOriginStore(withBranch(session), env)
    : await openSessionStore(session, env);
  const tree = isCommitId(head) ? await store.normal.ask(['rev-parse', '-q', '--verify', `${head}^{tree}`]) : undefined;
  // Once the user pulls that commit, the base counts as having the branch, even if the server squashed it.
  if (state === 'merged' && tree && isCommitId(mergedAs)) noteSquash(store, { commit: mergedAs, of: head });
  pullRequestNote.write(store.dir, { status, tree });
  await refresh(session, env);
  return status;
}

function isCommitId(text: string | undefined): text is string {
  return /^[0-9a-f]{40,64}$/.test(text ?? '');
}
