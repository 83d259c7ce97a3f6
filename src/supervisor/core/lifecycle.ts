import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installCure } from '../../agents/agent.ts';
import { agentOf } from '../../agents/table.ts';
import { CommandNotFoundError, describeError } from '../../base/errors.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { Runtime, Sandbox, StartOptions } from '../../runtimes/runtime.ts';
import { loadRuntime } from '../../runtimes/table.ts';
import type { Cleanup, Feature } from './feature.ts';
import type { SupervisedSession } from './session.ts';

type Io = Pick<StartOptions, 'attach' | 'pipes' | 'report'>;

/** How a session is ended: each signal in turn, with the time that the command gets to heed it. */
const POLITE_STEPS = [
  ['SIGTERM', 1000],
  ['SIGHUP', 3000],
] as const;

/** How long a step of the start may go on once the end has been asked for. */
const LAST_STEP_MS = 1500;

/** The session was ended before its command ran. */
export class CalledOffError extends Error {
  /** `midStep` means that a step was left unfinished, so the run folder must stay for a sweep to clear up after it. */
  constructor(readonly midStep = false) {
    super('it was stopped before it had started');
  }
}

/** Sets up the features, runs the sandbox to its end, and clears up. Returns the command's exit code. */
export async function supervise(session: SupervisedSession, features: Feature[], io: Io): Promise<number> {
  const cleanups: Cleanup[] = [];
  try {
    const runtime = await loadRuntime(session.plan.runtime);
    runtime.prepare?.(session.plan, session.env);
    prepareFiles(session.plan);
    for (const feature of features) {
      const cleanup = await unlessEnded(session, async () => feature(session));
      if (cleanup) cleanups.unshift(cleanup);
    }
    const sandbox = await unlessEnded(session, () => start(runtime, session, io));
    cleanups.unshift(() => sandbox.destroy());
    session.sandbox = sandbox;
    session.update({ launched: true, progress: undefined });
    session.events.emit('started', sandbox);
    if (await Promise.race([sandbox.exited.then(() => false), session.endRequested.then(() => true)]))
      await stop(sandbox);
    return await sandbox.exited;
  } finally {
    for (const cleanup of cleanups) {
      try {
        await cleanup();
      } catch (error) {
        session.warn(describeError(error));
      }
    }
  }
}

/** One step of the start. A slow one, such as a first checkpoint or an image's download, does not hold up a stop. */
async function unlessEnded<T>(session: SupervisedSession, step: () => Promise<T>): Promise<T> {
  if (session.endedBy) throw new CalledOffError();
  const running = step();
  const givenUp = session.endRequested.then(async () => {
    const settled = running.catch(() => undefined);
    if (await settlesWithin(settled, LAST_STEP_MS)) return running;
    throw new CalledOffError(true);
  });
  return Promise.race([running, givenUp]);
}

async function start(runtime: Runtime, session: SupervisedSession, io: Io): Promise<Sandbox> {
  const { plan, env } = session;
  try {
    return await runtime.start(plan, {
      ...io,
      attach: (command) => {
        if (session.endedBy) throw new CalledOffError();
        return io.attach(command);
      },
      env,
      terminal: session.terminal !== undefined,
      onConnection: (port, stream) => session.events.emit('connection', port, stream) || stream.destroy(),
      warn: (text) => session.warn(text),
    });
  } catch (error) {
    const agent = agentOf(plan);
    if (!(error instanceof CommandNotFoundError) || !agent || plan.image) throw error;
    throw new CommandNotFoundError(error.message, installCure(agent));
  }
}

async function stop(sandbox: Sandbox): Promise<void> {
  for (const [signal, patience] of POLITE_STEPS) {
    sandbox.signal(signal);
    // A paused command hears the signal only once it runs.
    await sandbox.resume().catch(() => undefined);
    if (await settlesWithin(sandbox.exited, patience)) return;
  }
  await sandbox.destroy();
}

function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    void promise.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

function prepareFiles({ runDir, runFiles, missingFolders = [] }: Plan): void {
  for (const folder of missingFolders) mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const { path, content } of runFiles) {
    mkdirSync(dirname(join(runDir, path)), { recursive: true, mode: 0o700 });
    writeFileSync(join(runDir, path), content, { mode: 0o600 });
  }
}
