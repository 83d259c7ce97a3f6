// The process in each session's pane. Its one argument is the session's run folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { adoptEnv, type Env, pickEnv } from '../base/env.ts';
import { describeError, SandmuxError } from '../base/errors.ts';
import { identify } from '../base/process-identity.ts';
import type { Plan } from '../pipeline/plan.ts';
import { isCalledOff } from '../records/call-off.ts';
import { NotRunningError } from '../records/control.ts';
import { isHeld } from '../records/holder.ts';
import { filesDir, recordFile } from '../records/paths.ts';
import type { SessionState } from '../records/session.ts';
import { releaseRunDir } from '../runtimes/run-dirs.ts';
import { isSandboxed } from '../runtimes/traits.ts';
import { claimWindow } from '../tmux/windows.ts';
import { serveControl } from './core/control-server.ts';
import { consumeHandover } from './core/handover.ts';
import { CalledOffError, supervise } from './core/lifecycle.ts';
import { SupervisedSession } from './core/session.ts';
import { keepStateSaved, saveState } from './core/state-saver.ts';
import { besideStart } from './features/checkpoints/beside-start.ts';
import { checkpoints } from './features/checkpoints/feature.ts';
import { withCommonFeatures } from './features/common.ts';
import { hibernation } from './features/hibernation/feature.ts';
import { Sleep } from './features/hibernation/sleep.ts';
import { interaction } from './features/interaction/feature.ts';
import { conversationCopy } from './features/reply/copy.ts';
import { reply } from './features/reply/feature.ts';
import { windowName } from './features/window-name/feature.ts';
import { attachToTerminal } from './terminal/on-terminal.ts';

const paneEnv = { ...process.env };
const handover = consumeHandover(process.argv[2] ?? '');
adoptEnv(handover.env);

const session = new SupervisedSession(forThisPane(handover.plan, paneEnv), handover.env, handover.state);
session.name = handover.name;
session.filesDir = filesDir(session.env, session.plan.id);
session.carried = { ...handover.lasting };
const { relay, features } = attachToTerminal(session);
const sleep = new Sleep(session, handover, relay, isHeld(paneEnv));
keepStateSaved(session);
listenForEndings();
void run().then(
  (exitCode) => conclude(endingByExit(exitCode)),
  (error: unknown) => conclude(endingByFailure(error), error instanceof CalledOffError && error.midStep),
);

async function run(): Promise<number> {
  const { plan } = session;
  session.handle('stop', () => session.end());
  session.handle('renamed', (_client, name) => {
    session.name = name;
    session.events.emit('renamed', name);
  });
  session.handle('enter', (client, argv, terminal) => {
    if (!session.sandbox) throw new NotRunningError(handover.name);
    session.events.emit('entered', client);
    return session.sandbox.enter(argv, terminal);
  });
  const socket = join(plan.runDir, 'control.sock');
  await serveControl(session, socket);
  if (isCalledOff(session.env, plan.id)) throw new CalledOffError();
  const own = { supervisor: identify(process.pid), socket };
  if (session.wasAsleep) await sleep.takeOver(own);
  else {
    session.update(own);
    saveState(session, session.state, false);
  }
  if (isCalledOff(session.env, plan.id)) throw new CalledOffError();
  if (session.wasAsleep) await sleep.prepareWake();
  // tmux works on this while the first features are set up.
  const claim = session.wasAsleep ? undefined : claimWindow({ ...paneEnv, PATH: session.env.PATH }, plan.id);
  const claimed = claim?.then((tmux) => session.update({ tmux }));
  const settled = claimed?.catch(() => undefined);
  const atSite = session.env.SANDMUX_SITE_DIR ? (await import('./at-site.ts')).featuresAtSite(session, handover) : [];
  return supervise(
    session,
    atSite.concat(
      withCommonFeatures(
        () => claimed,
        windowName,
        ...features,
        conversationCopy,
        reply,
        interaction,
        besideStart(checkpoints, relay),
        hibernation(sleep),
      ),
    ),
    {
      attach: (command) => relay.attach(command),
      report: (progress) => {
        session.say(progress);
        session.update({ progress });
      },
    },
  ).finally(() => settled);
}

/** A session that was hibernating, or that failed to wake, is left to the holder. */
async function conclude(ending: Partial<SessionState>, midStep = false): Promise<never> {
  const { env, plan, endedBy, isAsleep } = session;
  if (isAsleep && !isCalledOff(env, plan.id)) {
    const failure = endedBy ? undefined : (ending.error ?? `${plan.agent} ended with status ${ending.exitCode}`);
    await sleep.leave(failure).catch((error: unknown) => (ending = endingByFailure(error)));
  }
  // A throwaway workspace that was kept for a wake is removed by a sweep.
  return finish(ending, midStep || (plan.workspaceCopy !== undefined && existsSync(plan.workspaceCopy)));
}

function finish(ending: Partial<SessionState>, leftToSweep = false): never {
  try {
    // The run folder goes first: whoever sees the session as ended may start it again at once.
    if (!leftToSweep) releaseRunDir(session.plan.runDir);
  } finally {
    const over = { since: new Date().toISOString(), inbox: [], ports: [], progress: undefined };
    const awake = { hibernated: undefined, waking: undefined };
    // A session that was removed during its start leaves no state behind.
    if (existsSync(recordFile(session.env, session.plan.id)))
      saveState(session, { ...session.state, ...ending, ...over, ...awake });
    process.exit();
  }
}

/** A hang-up or a shutdown interrupts the session. A fault in a feature is reported, and the agent goes on. */
function listenForEndings(): void {
  for (const signal of ['SIGHUP', 'SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      if (!session.endedBy || session.isAsleep) session.update({ interrupted: true });
      session.end();
    });
  }
  process.on('uncaughtException', (error) => session.warn(`internal error: ${describeError(error)}`));
}

function endingByExit(exitCode: number): Partial<SessionState> {
  const { endedBy } = session;
  if (endedBy?.outcome) return { status: 'failed', ...endedBy.outcome };
  if (session.state.inSetup && !endedBy) {
    const cure = `Mend the cause, then run \`sandmux restart ${session.name}\`. Queued prompts are kept until then.`;
    return { status: 'failed', exitCode, error: `setup failed with status ${exitCode}`, cure };
  }
  return { status: endedBy || exitCode === 0 ? 'stopped' : 'failed', exitCode };
}

function endingByFailure(error: unknown): Partial<SessionState> {
  if (error instanceof CalledOffError) return { status: 'stopped' };
  const known = error instanceof SandmuxError;
  return {
    status: 'failed',
    error: known ? error.message : describeError(error),
    cure: known ? error.cure : undefined,
  };
}

/** The command runs in this pane and not in the caller's terminal, so what describes the terminal is the pane's. */
function forThisPane(plan: Plan, pane: Env): Plan {
  const describesTerminal = isSandboxed(plan) ? /^TERM(_PROGRAM\w*)?$/ : /^(TERM|TERM_PROGRAM\w*|TMUX|TMUX_PANE)$/;
  const isInherited = (name: string): boolean => plan.env[name] === undefined || plan.env[name] === handover.env[name];
  return {
    ...plan,
    env: { ...plan.env, ...pickEnv(pane, (name) => describesTerminal.test(name) && isInherited(name)) },
  };
}
