import type { Env } from '../../base/env.ts';
import { readHistory } from '../../git/checkpoints/history.ts';
import type { Store } from '../../git/checkpoints/store.ts';
import type { Session } from '../../records/session.ts';
import { findAnswer } from '../answer.ts';
import { transcriptAt, transcriptPlaceOf, withoutKeys } from '../conversation.ts';
import { bodyOf, subjectOf, wrap } from './message-text.ts';
import { openSessionStore } from './open.ts';

export interface Message {
  subject: string;
  body: string;
}

/** What `commit` and `merge` say of the session's uncommitted work, unless the user gives a message. */
export async function defaultMessage(session: Session, env: Env, given?: Store): Promise<string> {
  const { repository } = given ?? (await openSessionStore(session, env));
  // git counts whole seconds.
  const since = `--since=${Math.floor(Date.parse(session.createdAt) / 1000) - 1}`;
  const log = ['log', '-z', '-n100', '--no-show-signature', '--format=%B', since, 'HEAD', '--'];
  const earlier = (await repository.git.run(log, { accept: [0, 128] })).stdout.toString().split('\0').map(wordsOf);
  const isUsed = (text: string): boolean => earlier.some((message) => message.includes(wordsOf(text)));
  const { task = '', name, worktree } = session;
  const reply = bodyOf((await findAnswer(session, env)) ?? '');
  const title = subjectOf(task);
  if (title && !earlier.some((message) => message.startsWith(wordsOf(title)))) {
    return format({ subject: title, body: wrap(describeWork(session, env, title, reply)) });
  }
  // The task has had its commit, so this one is about the last turn.
  const subject = subjectOf(reply);
  if (subject && !isUsed(subject)) return format({ subject, body: isAllOf(subject, reply) ? '' : wrap(reply) });
  return `${title ? 'More work' : 'Work'} on ${worktree?.branch ?? name}`;
}

/** One message for a branch's commits. A single commit keeps its own, and several are listed below the task's. */
export async function summarise(session: Session, store: Store, base: string, tip: string): Promise<Message> {
  const { carried = base } = readHistory(store);
  const range = [tip, '--not', base, carried, '--'];
  const log = await store.writer.text([
    'log',
    '-z',
    '--reverse',
    '--no-merges',
    '--ignore-missing',
    '--format=%B',
    ...range,
  ]);
  const commits = log
    .split('\0')
    .filter((message) => message.trim())
    .map(parse);
  const [first, ...others] = commits;
  if (first && others.length === 0) return first;
  const subject = subjectOf(session.task ?? '') || `Work on ${session.worktree?.branch}`;
  const list = commits.filter((commit) => commit.subject !== subject).map((commit) => `- ${commit.subject}`);
  const body = first?.subject === subject ? first.body : '';
  return { subject, body: [body, list.join('\n')].filter(Boolean).join('\n\n') };
}

/**
 * The task, where the subject is not all of it, the reply to the task, and the last reply. After a review or a failed
 * check, the last alone would tell only of what was mended.
 */
export function describeWork(session: Session, env: Env, subject: string, lastReply: string): string {
  const { task } = session;
  const asked = task && !isAllOf(subject, task) ? `Task: ${bodyOf(task)}` : '';
  const replies = lastReply ? [bodyOf(firstReply(session, env)), lastReply] : [];
  return [...new Set([asked, ...replies])].filter(Boolean).join('\n\n');
}

/** How the agent ended the first turn in which it used a tool. A turn before that only asked or explained. */
function firstReply(session: Session, env: Env): string {
  const place = transcriptPlaceOf(session, env);
  const entries = (place && transcriptAt(place, session)?.entries()) ?? [];
  const began = entries.findIndex(({ kind }) => kind === 'tool');
  const ended = entries.findIndex(({ kind }, at) => kind === 'prompt' && at > began);
  if (began < 0 || ended < 0) return '';
  const turn = entries.slice(began, ended);
  const closing = turn.slice(turn.findLastIndex(({ kind }) => kind !== 'reply') + 1);
  return withoutKeys(closing.map(({ text }) => text).join('\n\n'), session, env);
}

export function format({ subject, body }: Message): string {
  return body ? `${subject}\n\n${body}` : subject;
}

/** Whether the text says no more than the subject, but for a "please" or the like before it. */
function isAllOf(subject: string, text: string): boolean {
  const [short, whole] = [wordsOf(subject), wordsOf(text)];
  return whole.endsWith(short) && whole.length - short.length <= 'i would like you to '.length;
}

function parse(message: string): Message {
  const [subject = '', ...rest] = message.trim().split('\n');
  return { subject, body: rest.join('\n').trim() };
}

/** For comparing texts, whatever their case, punctuation and line breaks. */
function wordsOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
}
