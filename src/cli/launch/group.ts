import { describeError, SandmuxError } from '../../base/errors.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { toJson } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { attachSession } from '../../sessions/attach.ts';
import { type GroupShape, planGroup } from '../../sessions/tasks/group.ts';
import { report } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { followSetup, startWithWarnings } from './new.ts';
import type { LaunchOptions } from './options.ts';

/** Stops at the first member that cannot start. Those before it go on, and are printed. */
export async function newGroup(request: LaunchRequest, shape: GroupShape, options: LaunchOptions): Promise<void> {
  const launches = await planGroup(request, shape, { env: process.env, prompter: terminalPrompter() });
  const started: Session[] = [];
  const told = new Set<string>();
  try {
    for (const launch of launches) started.push(await startWithWarnings(launch, told));
  } catch (error) {
    const names = launches.slice(started.length).map((launch) => launch.request.name);
    throw new SandmuxError(describeError(error), `Not started: ${names.join(', ')}.`);
  } finally {
    report(options, started.map(toJson), () => started.map(({ name }) => name).join('\n'));
  }
  if (options.attach && started[0] && !started[0].state.queued) return attachSession(started[0], process.env);
  for (const session of started) await followSetup(session);
}
