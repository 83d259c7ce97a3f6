import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { Env } from '../base/env.ts';
import type { Plan } from '../pipeline/plan.ts';
import { initialState } from '../records/session.ts';
import { claimRunDir, releaseRunDir } from '../runtimes/run-dirs.ts';
import type { Feature } from './core/feature.ts';
import { CalledOffError, supervise } from './core/lifecycle.ts';
import { SupervisedSession } from './core/session.ts';
import { withCommonFeatures } from './features/common.ts';
import { attachToPipes, type Capture, pipeStreams } from './terminal/pipes.ts';

interface InlineOptions {
  /** Takes the output, and sandmux's own messages with stderr. This process's terminal and signals are left alone. */
  capture?: Capture;
  /** Further features, such as one that watches the output. */
  features?: Feature[];
}

export interface InlineResult {
  exitCode: number;
  /** Set where sandmux ended it, as for a reached limit. */
  error?: string;
}

const FORWARDED = ['SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** Supervises a launch in this process, without tmux or a record. It throws if the sandbox could not start. */
export async function runInline(
  plan: Plan,
  env: Env,
  { capture, features = [] }: InlineOptions = {},
): Promise<InlineResult> {
  const session = new SupervisedSession(plan, env, { ...initialState(), warnings: plan.warnings });
  if (capture) session.say = (text) => capture.stderr(Buffer.from(`sandmux: ${text}\n`));
  // A terminal mixes stderr into stdout. An agent or a shell needs one all the same; other commands keep the two apart.
  const interactive = !capture && isatty(0) && isatty(1) && (isatty(2) || plan.agents.length > 0);
  const terminal = interactive ? (await import('./terminal/on-terminal.ts')).attachToTerminal(session) : undefined;
  let hasStdio = false;
  const lend = <T>(stdio: T): T => ((hasStdio = true), stdio);
  const own = [...(capture ? [] : [forwardSignals(() => hasStdio)]), ...(terminal?.features ?? []), ...features];
  claimRunDir(env, plan);
  let leftToSweep = false;
  try {
    const exitCode = await supervise(session, withCommonFeatures(...own), {
      attach: (command) => lend(terminal?.relay.attach(command) ?? attachToPipes(command, plan.runDir, capture)),
      pipes: terminal ? undefined : () => lend(pipeStreams(capture)),
      report: (text) => session.say(text),
    });
    return session.endedBy?.outcome ?? { exitCode };
  } catch (error) {
    if (!(error instanceof CalledOffError)) throw error;
    leftToSweep = error.midStep;
    return { exitCode: 128 + constants.signals.SIGTERM, error: error.message };
  } finally {
    terminal?.relay.close();
    if (!leftToSweep) releaseRunDir(plan.runDir);
  }
}

/**
 * A signal for sandmux is meant for the command. Before the command runs, and after a hang-up, it ends the launch. A
 * command that has its stdio may run before its runtime says so, so one signal is held until then.
 */
function forwardSignals(hasStdio: () => boolean): Feature {
  return (session) => {
    let held: NodeJS.Signals | undefined;
    const end = (): void => session.end();
    const forward = (signal: NodeJS.Signals): void => {
      if (session.sandbox && session.state.status !== 'paused') session.sandbox.signal(signal);
      else if (!session.sandbox && hasStdio() && !held) held = signal;
      else end();
    };
    session.events.once('started', (sandbox) => held && sandbox.signal(held));
    for (const signal of FORWARDED) process.on(signal, forward);
    process.on('SIGHUP', end);
    return () => {
      for (const signal of FORWARDED) process.off(signal, forward);
      process.off('SIGHUP', end);
    };
  };
}
