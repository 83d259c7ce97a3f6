import type { Env } from '../base/env.ts';
import { UsageError } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import { printable } from '../base/text.ts';
import { listSessions } from '../records/list.ts';
import { recordsDir } from '../records/paths.ts';
import type { Session } from '../records/session.ts';

const MAX_NAME_LENGTH = 64;

let lastInLine: Promise<unknown> = Promise.resolve();

/** Does the work while no other command adds, renames or removes a record. */
export function withRecords<T>(env: Env, work: (sessions: Session[]) => T): Promise<T> {
  return withRecordsLock(env, () => work(listSessions(env).sessions));
}

/** The same for work that need not see the other sessions. Callers in one process wait in line, and do not poll. */
export function withRecordsLock<T>(env: Env, work: () => T): Promise<T> {
  const result = lastInLine.then(() => withLock(recordsDir(env), work));
  lastInLine = result.catch(() => undefined);
  return result;
}

export function checkName(name: string, others: Session[] = []): string {
  if (name.trim() === '' || name.startsWith('-') || /[\t\n]/.test(name) || printable(name) !== name) {
    throw new UsageError(
      `${JSON.stringify(name)} cannot be a session's name`,
      'Use one line of text that starts with no dash.',
    );
  }
  if ([...name].length > MAX_NAME_LENGTH) {
    throw new UsageError(`a session's name can have at most ${MAX_NAME_LENGTH} characters`, 'Choose a shorter one.');
  }
  if (others.some((other) => other.name === name)) {
    throw new UsageError(`there is already a session named "${name}"`, 'Choose another name, or remove that session.');
  }
  return name;
}

/** `claude`, else `claude-2`, and so on. */
export function freeName(wanted: string, others: Session[]): string {
  const base = [...wanted.replace(/[^\p{L}\p{N}._/-]+/gu, '-').replace(/^-+/, '')].slice(0, 40).join('') || 'session';
  const taken = new Set(others.map(({ name }) => name));
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  return name;
}
