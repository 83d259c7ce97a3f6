import type { Feature } from '../core/feature.ts';
import type { SupervisedSession } from '../core/session.ts';
import { outputFilter } from './filter/feature.ts';
import { pastedImages } from './paste/feature.ts';
import { Relay } from './relay.ts';

const CTRL_Z = ['\x1a', '\x1b[122;5u', '\x1b[27;5;122~'];

/** Gives the session this process's terminal, and returns the features that come with one. */
export function attachToTerminal(session: SupervisedSession): { relay: Relay; features: Feature[] } {
  const relay = new Relay(session.events);
  session.terminal = relay;
  return { relay, features: [outputFilter, undoSuspend, pastedImages(relay)] };
}

/** An agent that is sent Ctrl-Z waits for an `fg`, and there is no shell above it to give one. */
const undoSuspend: Feature = (session) => {
  if (!session.plan.agent) return;
  session.events.on('input', (data) => {
    if (!CTRL_Z.includes(data.toString('latin1'))) return;
    setTimeout(() => session.state.status === 'paused' || session.sandbox?.signal('SIGCONT'), 500).unref();
  });
};
