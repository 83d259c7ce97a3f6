import type { LaunchRequest } from '../../pipeline/request.ts';
import { toJson } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { attachSession } from '../../sessions/attach.ts';
import { type Launch, planSession, startSession } from '../../sessions/start.ts';
import { note, report, warn } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import type { LaunchOptions } from './options.ts';

export async function newSession(request: LaunchRequest, options: LaunchOptions): Promise<void> {
  const session = await startWithWarnings(
    await planSession(request, { env: process.env, prompter: terminalPrompter() }),
  );
  report(options, toJson(session), () => session.name);
  if (options.attach) await attachSession(session, process.env);
}

/** Starts a session, with its warnings and progress on stderr. */
export async function startWithWarnings(launch: Launch): Promise<Session> {
  const planned = launch.plan.warnings;
  for (const warning of planned) warn(warning);
  const session = await startSession(launch, note);
  for (const warning of session.state.warnings) if (!planned.includes(warning)) warn(warning);
  for (const { sandbox, host } of session.state.ports) note(`port ${sandbox} is at http://localhost:${host}`);
  return session;
}
