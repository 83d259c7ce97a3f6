import { describeError, SandmuxError, UsageError } from '../../base/errors.ts';
import { findSession, listSessions, toJson } from '../../records/list.ts';
import { readSession } from '../../records/read.ts';
import type { Session } from '../../records/session.ts';
import { attachSession } from '../../sessions/attach.ts';
import { hibernateSession } from '../../sessions/hibernation.ts';
import { removeSession } from '../../sessions/remove.ts';
import { renameSession } from '../../sessions/rename.ts';
import { planRestart } from '../../sessions/start.ts';
import { stopSession } from '../../sessions/stop.ts';
import { followSetup, startWithWarnings } from '../launch/new.ts';
import { type JsonOption, note, report } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { sweepAndWarn } from '../sweep.ts';
import type { ManyOptions } from './options.ts';

const env = process.env;
const REMOVED_AT_ONCE = 4;

export async function attach(name: string): Promise<void> {
  const session = findSession(env, name);
  await attachSession(session.running ? session : await restartOne(session, {}), env);
}

export async function stop(names: string[], options: ManyOptions): Promise<void> {
  const stopOne = async (session: Session): Promise<Session> => {
    await stopSession(session, env);
    return readSession(env, session.id) ?? session;
  };
  reportAll(await Promise.all(chosen(names, options).map((session) => attempt(session, stopOne))), options);
  await sweepAndWarn();
}

export async function hibernate(names: string[], options: JsonOption): Promise<void> {
  const hibernateOne = (session: Session): Promise<Session> => hibernateSession(session, env);
  reportAll(await Promise.all(chosen(names, options).map((session) => attempt(session, hibernateOne))), options);
}

/** One after another, since a launch may ask something. */
export async function restart(names: string[], options: ManyOptions): Promise<void> {
  const done = [];
  for (const session of chosen(names, options)) done.push(await attempt(session, () => restartOne(session, options)));
  reportAll(done, options);
  for (const session of done) if (session) await attempt(session, followSetup);
}

export async function remove(names: string[], options: ManyOptions): Promise<void> {
  const { sessions: listed } = listSessions(env);
  const removeOne = async (session: Session): Promise<Session> => {
    for (const remark of await removeSession(session, env, { ...options, listed })) note(remark);
    return { ...session, running: false, state: { ...session.state, status: 'stopped' } };
  };
  // Running sessions are given their time to end together. The others keep only git and the disk busy.
  const lanes: Promise<unknown>[] = [];
  const results = chosen(names, options, listed).map((session, index) => {
    if (session.running) return attempt(session, removeOne);
    const lane = index % REMOVED_AT_ONCE;
    const result = Promise.resolve(lanes[lane]).then(() => attempt(session, removeOne));
    lanes[lane] = result;
    return result;
  });
  reportAll(await Promise.all(results), options);
  await sweepAndWarn();
}

export async function rename(name: string, to: string, options: JsonOption): Promise<void> {
  const session = await renameSession(findSession(env, name), to, env);
  report(options, toJson(session), () => session.name);
}

async function restartOne(session: Session, { fresh }: ManyOptions): Promise<Session> {
  return startWithWarnings(await planRestart(session, { env, prompter: terminalPrompter() }, { fresh }));
}

/** Every name is looked up before anything is done, so a slip in one of them changes nothing. */
function chosen(names: string[], { all }: ManyOptions, listed = listSessions(env).sessions): Session[] {
  if (all ? names.length > 0 : names.length === 0) {
    throw new UsageError('say which sessions', 'Give either their names or --all.');
  }
  return all ? listed : [...new Set(names)].map((name) => findSession(env, name, listed));
}

/** A failure with one session does not keep the command from the others. */
async function attempt<T>(session: Session, work: (session: Session) => Promise<T>): Promise<T | undefined> {
  try {
    return await work(session);
  } catch (error) {
    const text = describeError(error);
    note(text.includes(session.name) ? text : `${session.name}: ${text}`);
    process.exitCode = error instanceof SandmuxError ? error.exitCode : 1;
    return undefined;
  }
}

function reportAll(results: (Session | undefined)[], options: JsonOption): void {
  const sessions = results.filter((session) => session !== undefined);
  report(options, sessions.map(toJson), () => sessions.map(({ name }) => name).join('\n'));
}
