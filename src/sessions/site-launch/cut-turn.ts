import type { Env } from '../../base/env.ts';
import type { Session } from '../../records/session.ts';
import { updateEndedSession } from '../ended.ts';
import { queueOf } from '../prompts.ts';

const GO_ON = 'Your last turn was cut short, because the machine went down. Check how far you got, and go on with it.';

/** At the site, before a restart: a turn that ended with its supervisor becomes a failed one, and holds the queue. */
export async function markCutTurn({ id, name, running, state }: Session, env: Env): Promise<void> {
  if (running || !state.interrupted || !state.inTurn) return;
  queueOf(env, id).keepFailed(GO_ON);
  const failedTurn = {
    cause: 'The turn was cut short when its site went down',
    cure: `Run \`sandmux continue ${name}\` to have it go on.`,
  };
  await updateEndedSession(env, id, { failedTurn, inTurn: undefined });
}
