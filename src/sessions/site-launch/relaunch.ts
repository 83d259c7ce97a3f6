import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { isCalledOff } from '../../records/call-off.ts';
import { readSession } from '../../records/read.ts';
import { type PackedLaunch, planRestartOnSite } from '../sites/plan.ts';
import { startOnSite } from '../sites/start.ts';
import { StoppedError } from '../supervisor-window.ts';
import { readLastLaunch } from './last-launch.ts';

/** The link's `Relaunch`. It takes the keys from where the last launch did, and starts nothing that would lack one. */
export async function relaunch(id: string, env: Env): Promise<void> {
  const session = readSession(env, id);
  if (!session) return;
  const last = readLastLaunch(env, id);
  const launch = await planRestartOnSite(session, { env: { ...(last.env ?? env), ...signInToSite(env) } }, false);
  const missing = launch.lent.lacking.filter((name) => !last.lacking.includes(name));
  if (missing.length > 0) {
    throw new SandmuxError(
      `this machine no longer has ${missing.join(' or ')}`,
      `Run \`sandmux restart ${session.name}\` in a shell that has it.`,
    );
  }
  if (isCalledOff(env, id)) return;
  const marked: PackedLaunch = { ...launch, isRelaunch: true };
  await startOnSite(marked).catch((error: unknown) => {
    if (!(error instanceof StoppedError)) throw error;
  });
}

/** An ssh agent's socket changes with each login. */
function signInToSite({ SSH_AUTH_SOCK }: Env): Env {
  return { SSH_AUTH_SOCK };
}
