// The laptop's side of the operations on a session at a site. Each has the name of the local one that calls it.
import type { Env } from '../../base/env.ts';
import { callOffStart } from '../../records/call-off.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { openSite } from '../../sites/table.ts';
import { stopAtSite } from './operations.ts';

export async function stopSession(session: Session, env: Env): Promise<void> {
  if (session.state.launcher) callOffStart(env, session.id);
  else if (!session.running && !session.state.interrupted) return;
  await callSite(env, session, stopAtSite, null);
  await (await openSite(env, session.site ?? '')).suspend?.(session.id);
}
