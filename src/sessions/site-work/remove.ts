import type { Env } from '../../base/env.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { forgetSession } from '../sites/forget.ts';
import { removeAtSite } from './operations.ts';

/** `removeSession` for a session at a site. */
export async function removeFromSite(session: Session, env: Env, force?: boolean): Promise<string[]> {
  const remarks = await callSite(env, session, removeAtSite, { force });
  await forgetSession({ id: session.id, site: session.site ?? '' }, env);
  return remarks;
}
