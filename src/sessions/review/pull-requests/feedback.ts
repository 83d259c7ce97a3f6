import { array, string } from 'zod/mini';
import { SandmuxError } from '../../../base/errors.ts';
import { printable } from '../../../base/text.ts';
import { storeDir, storeNote } from '../../../git/checkpoints/store.ts';
import type { Session } from '../../../records/session.ts';
import type { Caller } from '../../start.ts';
import { deliver } from '../deliver.ts';
import { tailOf } from '../in-sandbox.ts';
import type { Check, Comment } from './forge.ts';
import { refreshPullRequest } from './refresh.ts';
import { reachPullRequest } from './stored.ts';

const MOST_LOGS = 5;
const LOG_LINES = 200;
const MOST_COMMENTS = 50;
const MOST_LOG_CHARACTERS = 12_000;
const MOST_COMMENT_CHARACTERS = 4000;

const sentNote = storeNote('feedback-sent', () => array(string()));

/** Sends the agent the logs of the failed checks and the comments that it has not had yet. Returns what was sent. */
export async function sendFeedback(session: Session, caller: Caller): Promise<string> {
  const { env } = caller;
  const { id, name } = session;
  const { link, forge, api } = reachPullRequest(session, env);
  const { status, checks, head } = await refreshPullRequest(session, env);
  const sent = sentNote.read(storeDir(env, id)) ?? [];
  const runOf = (check: Check): string => `${head} ${check.name} ${check.url}`;
  const failed = checks.filter((check) => check.outcome === 'failed' && !sent.includes(runOf(check)));
  const unsent = (await forge.comments(api, link.proposal, link.number)).filter((each) => !sent.includes(each.id));
  // On a public repository anyone can comment, and the agent would do as they say.
  const outsiders = unsent.filter(({ isOutsiders }) => isOutsiders).length;
  const comments = unsent.filter(({ isOutsiders }) => !isOutsiders).slice(0, MOST_COMMENTS);
  const leftOut = outsiders > 0 ? ` Left out ${count(outsiders, 'comment')} from outside the repository's team.` : '';
  if (failed.length === 0 && comments.length === 0) {
    throw new SandmuxError(
      `the pull request of ${name} has no failed check and no comment that it has not been sent`,
      `See ${status.url}${leftOut}`,
    );
  }
  const parts = [
    'Your work is in a pull request, which has the feedback below. Mend what is right, and say why you leave anything else. There is no need to commit.',
    ...(await Promise.all(failed.map((check, index) => describeCheck(check, index < MOST_LOGS)))),
    ...comments.map(describeComment),
  ];
  await deliver(session, caller, printable(parts.join('\n\n').replace(/\r\n?/g, '\n')));
  sentNote.write(storeDir(env, id), [...sent, ...failed.map(runOf), ...comments.map((comment) => comment.id)]);
  const what = [count(failed.length, 'failed check'), count(comments.length, 'comment')].filter(
    (text) => text[0] !== '0',
  );
  return `Sent ${what.join(' and ')} to ${name}.${leftOut}`;
}

async function describeCheck({ name, url, readLog }: Check, withLog: boolean): Promise<string> {
  const log = withLog ? tailOf((await readLog()).trimEnd(), LOG_LINES).slice(-MOST_LOG_CHARACTERS) : '';
  return `The check "${name}" failed${url ? ` (${url})` : ''}.${log && ` Its output ends:\n\n${log}`}`;
}

function describeComment({ author, place, text }: Comment): string {
  return `${author} wrote${place ? ` on ${place}` : ''}:\n${text.trim().slice(0, MOST_COMMENT_CHARACTERS).replace(/^/gm, '> ')}`;
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
