import type { LaunchRequest } from '../../pipeline/request.ts';
import { endOfQueue } from '../../records/control.ts';
import { toJson } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { attachSession } from '../../sessions/attach.ts';
import { dismissStandby, type Standby } from '../../sessions/standby.ts';
import { type Launch, planSession, startSession } from '../../sessions/start.ts';
import { note, report, warn } from '../output.ts';
import { Progress } from '../progress.ts';
import { terminalPrompter } from '../prompter.ts';
import type { LaunchOptions } from './options.ts';

export async function newSession(request: LaunchRequest, options: LaunchOptions, standby?: Standby): Promise<void> {
  const launch = await planSession(request, { env: process.env, prompter: terminalPrompter() }, standby).catch(
    async (error: unknown) => {
      await dismissStandby(standby, process.env);
      throw error;
    },
  );
  const session = await startWithWarnings({ ...launch, willAttach: options.attach });
  report(options, toJson(session), () => session.name);
  if (options.attach && !session.state.queued) await attachSession(session, process.env);
  else await followSetup(session);
}

/** A person sees `setup` to its end. A script gets on with its other sessions, and learns the outcome from `wait`. */
export async function followSetup(session: Session): Promise<void> {
  const { name, state } = session;
  if (!state.inSetup) return;
  if (!process.stderr.isTTY) return note(`setup is running; \`sandmux wait ${name}\` follows it, and shows a failure`);
  note(`waiting for setup; Ctrl-C leaves it running in ${name}`);
  const progress = new Progress();
  const { waitForSetup } = await import('../../sessions/wait.ts');
  await waitForSetup(session, process.env, (seen) => progress.show(seen.state.progress)).finally(() =>
    progress.clear(),
  );
}

/** Starts a session, with its progress on stderr, and with those of its warnings that have not been `told`. */
export async function startWithWarnings(launch: Launch, told = new Set<string>()): Promise<Session> {
  const tell = (warnings: string[]): void => {
    for (const warning of warnings) {
      if (!told.has(warning)) warn(warning);
      told.add(warning);
    }
  };
  tell(launch.plan.warnings);
  const session = await startSession(launch, note);
  tell(session.state.warnings);
  if (session.state.queued) note(`${session.name} is queued, and starts when ${endOfQueue(session)}`);
  for (const { sandbox, host } of session.state.ports) note(`port ${sandbox} is at http://localhost:${host}`);
  return session;
}
