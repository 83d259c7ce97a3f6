import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import { loadConfig } from '../../config/load.ts';
import { knownAgent } from '../../config/view.ts';
import { changedFiles, patchOf } from '../../git/checkpoints/diff.ts';
import type { Store } from '../../git/checkpoints/store.ts';
import { wholeRange } from '../../git/checkpoints/survey.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { findSession, listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { readAnswer } from '../answer.ts';
import { restoreVariables } from '../kept-variables.ts';
import { freeName } from '../names.ts';
import { type Caller, type Launch, planSession } from '../start.ts';
import { deliver } from './deliver.ts';
import { openSessionStore, settingsOf } from './open.ts';
import { describeUnfinished, refuseUnfinished } from './unfinished.ts';

export interface ReviewOptions {
  /** The default is the author's. */
  agent?: string;
  model?: string;
  /** Reviews a session that is in a turn or has prompts queued. */
  force?: boolean;
}

const PROFILE = 'inspect';
/** Of a longer diff the prompt has the files that fit. The reviewer can read the others itself. */
const MOST_DIFF_CHARACTERS = 60_000;
const MOST_TASK_CHARACTERS = 20_000;
const MOST_LISTED = 200;

/** Plans a session that reads and tests another's work, in a copy of its files that is thrown away. */
export async function planReview(author: Session, caller: Caller, options: ReviewOptions = {}): Promise<Launch> {
  const { env } = caller;
  const { id, name, dir, reviewOf, request: own } = author;
  if (reviewOf) throw new UsageError(`${name} is a review itself`, 'Name the session whose work it reviews.');
  if (!options.force) await refuseUnfinished(author, env);
  const agent = options.agent === undefined ? author.agent : knownAgent(loadConfig(env, author.project), options.agent);
  const request: LaunchRequest = {
    command: agent ? [agent] : [],
    dir,
    name: freeName(`${[...name].slice(0, 33).join('')}-review`, listSessions(env).sessions),
    profile: PROFILE,
    // On the host nothing would keep it from the author's files.
    runtime: isSandboxed(author) && !author.site ? author.runtime : 'auto',
    prompt: await reviewPrompt(author, env),
    reviewOf: id,
    model: options.model,
    yolo: own.yolo,
    // What the tests needed there, they need here.
    mount: own.mount?.map((mount) => ({ ...mount, writable: false })),
    env: restoreVariables(env, id, own.env),
    credentials: own.credentials,
  };
  return planSession(request, caller);
}

/** Sends a reviewer's last reply to the author. Given the author, it takes the latest of its reviewers. */
export async function sendFindings(session: Session, caller: Caller): Promise<{ author: Session; reviewer: Session }> {
  const { env } = caller;
  const { sessions } = listSessions(env);
  const reviewer = session.reviewOf
    ? findSession(env, session.id, sessions)
    : sessions.findLast(({ reviewOf }) => reviewOf === session.id);
  if (!reviewer) {
    throw new SandmuxError(
      `nobody has reviewed ${session.name}`,
      `Start a review with \`sandmux review ${session.name}\`.`,
    );
  }
  const author = sessions.find(({ id }) => id === reviewer.reviewOf);
  if (!author) {
    throw new SandmuxError(
      `the session that ${reviewer.name} reviewed has been removed`,
      `Read the findings with \`sandmux answer ${reviewer.name}\`.`,
    );
  }
  const unfinished = describeUnfinished(reviewer, env);
  if (unfinished) {
    throw new SandmuxError(
      `${reviewer.name} ${unfinished}, so its findings are not complete`,
      `See how it is doing with \`sandmux attach ${reviewer.name}\`.`,
    );
  }
  const request = [
    'Another agent has reviewed your work. Check each of its findings, mend those that are right, and say why you leave',
    'any other. There is no need to commit. It wrote:',
  ].join(' ');
  await deliver(author, caller, `${request}\n\n${await readAnswer(reviewer, env)}`);
  return { author, reviewer };
}

async function reviewPrompt(author: Session, env: Env): Promise<string> {
  const { name, task } = author;
  const changes = await describeChanges(await openSessionStore(author, env));
  if (!changes)
    throw new SandmuxError(`${name} has no changes to review`, `See its work with \`sandmux diff ${name}\`.`);
  const { check } = settingsOf(author, env);
  const parts = [
    `Review the work of ${name}.`,
    [
      'You are in a copy of its files, with the changes below already made. Nothing that you write there is kept, so do',
      `not mend anything. Read the code around the changes, and run the tests${check ? ` with: ${check}` : '.'}`,
    ].join(' '),
    [
      'Your last reply goes to the author as it is. List what must change, the most serious first, each with its file and',
      'line: faults, parts of the task that are missing, and tests that fail or are missing. If you find nothing, say so.',
    ].join(' '),
    ...(task ? [`The task was:\n\n${[...task].slice(0, MOST_TASK_CHARACTERS).join('')}`] : []),
    changes,
  ];
  return printable(parts.join('\n\n').replaceAll('\r\n', '\n'));
}

async function describeChanges(store: Store): Promise<string | undefined> {
  const range = await wholeRange(store);
  const files = await changedFiles(store, range);
  if (files.length === 0) return undefined;
  const patches = (await patchOf(store, range)).toString().split(/^(?=diff --git )/m);
  let room = MOST_DIFF_CHARACTERS;
  const shown = patches.filter(({ length }) => length <= room && (room -= length) >= 0);
  if (shown.length === patches.length) return `The diff:\n\n${shown.join('')}`;
  const compare = store.worktree
    ? ` Compare them with \`git diff ${range.from.slice(0, 12)}\`, which omits new files.`
    : '';
  return [
    `These files changed, and not all of them fit in the diff below.${compare}`,
    ...files.slice(0, MOST_LISTED).map(({ path, status }) => `- ${path} (${status})`),
    ...(files.length > MOST_LISTED ? [`- and ${files.length - MOST_LISTED} more`] : []),
    '',
    shown.join(''),
  ].join('\n');
}
