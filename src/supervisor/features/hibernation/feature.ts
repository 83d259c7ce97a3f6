import { rmSync } from 'node:fs';
import { agentOf } from '../../../agents/table.ts';
import { describeError, SandmuxError } from '../../../base/errors.ts';
import { poll } from '../../../base/poll.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import type { RequestName } from '../../../records/requests.ts';
import { isWatched } from '../../../tmux/windows.ts';
import type { Feature, Supervised } from '../../core/feature.ts';
import type { Relay } from '../../terminal/relay.ts';
import type { HeldKeys } from './held-keys.ts';
import { Losses } from './losses.ts';
import { packedDir, packRamDisks } from './ram-disks.ts';

/** Hooks, a status line and the last lines of a transcript follow a turn closely, so the command waits this long for them. */
const SETTLE_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** They get no answer while it falls asleep. The connection then ends, and the caller wakes the session. */
const NEED_THE_SANDBOX: RequestName[] = ['enter', 'allow', 'deny', 'continue', 'hibernate'];

export interface Sleeper {
  /** The plan as it was handed over. */
  plan: Plan;
  /** Whether the pane outlasts the supervisor. */
  isHeld: boolean;
  relay: Relay;
  keys: HeldKeys;
  /** Ends the session, and has it start from that plan when it wakes. */
  fallAsleep(next: Plan): void;
}

/** Hibernates the session when it is asked to, or has been idle for `hibernate_after`, unless something would be lost. */
export function hibernation(sleeper: Sleeper): Feature {
  return (session) => {
    const losses = new Losses(session, sleeper);
    let attempt: Promise<unknown> = Promise.resolve();
    const hibernate = (patienceMs: number): Promise<void> => {
      const done = attempt.then(() =>
        session.endedBy ? undefined : tryToHibernate(session, sleeper, losses, patienceMs),
      );
      attempt = done.catch(() => undefined);
      return done;
    };
    session.handle('hibernate', () => hibernate(SETTLE_MS));
    session.handle('typedMeanwhile', (_client, typed) => {
      sleeper.keys.add(typed);
      sleeper.keys.hold();
      sleeper.keys.typeWhenReady(session);
    });
    const { hibernate_after: seconds } = session.plan.settings;
    if (!seconds || !agentOf(session.plan)?.interaction.conversations) return undefined;

    const onIdle = (): void => void hibernate(0).catch(() => session.state.status === 'idle' && timer.refresh());
    const timer = setTimeout(onIdle, Math.min(seconds * 1000, LONGEST_TIMER_MS)).unref();
    losses.onUse = () => timer.refresh();
    return () => clearTimeout(timer);
  };
}

async function tryToHibernate(
  session: Supervised,
  sleeper: Sleeper,
  losses: Losses,
  patienceMs: number,
): Promise<void> {
  const refuse = (reason: string): never => {
    throw new SandmuxError(
      `${session.name} cannot hibernate now: ${reason}`,
      `To free its memory all the same, use \`sandmux stop ${session.name}\`.`,
    );
  };
  if (patienceMs > 0) await poll(() => !losses.mayPass(), patienceMs);
  const first = losses.assess();
  if (typeof first === 'string') return refuse(first);
  if (await isWatched(session.state.tmux)) refuse('its window is in view');
  const { uses } = losses;
  try {
    await packRamDisks(session).catch((error: unknown) => refuse(`its /tmp cannot be kept: ${describeError(error)}`));
    // From this last look on, nothing is awaited, so neither a key nor a prompt can come between.
    const next = losses.uses === uses ? losses.assess() : 'it is in use';
    if (typeof next === 'string') return refuse(next);
    if (session.endedBy) return undefined;
    for (const name of NEED_THE_SANDBOX) session.handle(name, () => new Promise<never>(() => undefined));
    sleeper.keys.hold();
    // What the agent prints as it leaves would replace its last screen.
    sleeper.relay.filter(() => Buffer.alloc(0));
    return sleeper.fallAsleep(next);
  } catch (error) {
    rmSync(packedDir(session.plan.runDir), { recursive: true, force: true });
    throw error;
  }
}
