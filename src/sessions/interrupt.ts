import { request } from '../records/control.ts';
import type { Session } from '../records/session.ts';

/** Resolves once the turn has ended. `interrupted` is false where the session was in none. */
export async function interruptSession(session: Session): Promise<{ interrupted: boolean }> {
  const { hibernated, launched } = session.state;
  if (session.running && (hibernated || !launched)) return { interrupted: false };
  return { interrupted: await request(session, 'interrupt') };
}
