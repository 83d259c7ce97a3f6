import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { object, string } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { stateDir } from '../../base/paths.ts';
import { StoredFormat } from '../../base/stored.ts';
import { isAncestor } from '../../git/checkpoints/history.ts';
import { storeDir } from '../../git/checkpoints/store.ts';
import { entriesOf } from '../../git/core/git-folders.ts';
import { ONLY_PROJECT } from '../../git/transfer/site-folders.ts';
import { sharedRef, unseal } from '../../git/transfer/state.ts';
import { callOffStart } from '../../records/call-off.ts';
import type { Session } from '../../records/session.ts';
import { callSite } from '../../sites/client.ts';
import { UnsavedWorkError } from '../remove.ts';
import { dropWork, unsavedFiles } from '../review/drop-work.ts';
import { withBranch } from '../review/merge.ts';
import { forgetSession } from '../sites/forget.ts';
import { stopAtSite } from '../sites/operations.ts';
import { fetchWork, isOutOfReach } from './exchange.ts';
import { hasMirror, openOriginStore, readShared } from './mirror.ts';
import { placeNote } from './place-note.ts';
import { findLosses, removeAtSite } from './remove-at-site.ts';

/** A session that was removed here while its site did not answer. */
const abandonedFormat = new StoredFormat(() => object({ project: string() }));

/** `removeSession` for a session at a site. */
export async function removeFromSite(session: Session, env: Env, force?: boolean): Promise<string[]> {
  const { name, site = '' } = session;
  const refuseToLoseWork = async (): Promise<void> => {
    const losses = await unsavedAtSite(session, env).catch((error: unknown) => {
      if (!(error instanceof SandmuxError)) throw error;
      const cure = isOutOfReach(error) ? 'Try again when it is back' : 'Mend that and try again';
      throw new UnsavedWorkError(name, [describeError(error)], {
        cause: `may have work that exists only at ${site}`,
        cure,
      });
    });
    if (losses.length > 0) throw new UnsavedWorkError(name, losses);
  };
  // Before, so that a refusal leaves it running, and after, for what it wrote in its last moments.
  if (!force) await refuseToLoseWork();
  if (session.state.launcher) callOffStart(env, session.id);
  if (!force && session.running && projectOf(session, env)) {
    await callSite(env, session, stopAtSite, null);
    await refuseToLoseWork();
  }
  // As on this machine, a branch with commits stays.
  const unfetched = force && (await unsavedAtSite(session, env).then(() => undefined, describeError))?.split('\n')[0];
  const remarks = await dropBothEnds(session, env, { force });
  await forgetSession({ id: session.id, site }, env).catch((error: unknown) => {
    if (!force) throw error;
    remarks.push(`what ${name} has at ${site} stays, for \`sandmux prune\` to remove: ${describeError(error)}`);
  });
  return [...(unfetched ? [`the last work of ${name} was not fetched: ${unfetched}`] : []), ...remarks];
}

/** What removing the session would lose, a line each. Its commits are fetched, and so are not among that. */
export async function unsavedAtSite(session: Session, env: Env): Promise<string[]> {
  const project = projectOf(session, env);
  if (!project) return [];
  let there = await callSite(env, session, findLosses, { project });
  if (there.tip && (hasMirror(session) || !(await isKnown(session, env, there.tip)))) {
    await fetchWork(session, env);
    there = await callSite(env, session, findLosses, { project });
  }
  return [...new Set([...there.losses, ...(await unsavedFiles(session, env))])];
}

/** Removes the session's files at the site and here, and leaves its record. Returns remarks on what stays. */
export async function dropBothEnds(session: Session, env: Env, { force }: { force?: boolean }): Promise<string[]> {
  const { id, name, site = '' } = session;
  const project = projectOf(session, env);
  const remarks: string[] = [];
  try {
    if (project) await callSite(env, session, removeAtSite, { project });
  } catch (error) {
    if (!force || !project) throw error;
    // A place of the session's own is freed as a whole.
    if (project !== ONLY_PROJECT) {
      abandonedFormat.write(join(abandonedDir(env, site), id), { project });
      remarks.push(`${name} may still run at ${site}, until \`sandmux prune\` or your next session there removes it`);
    }
  }
  const store = await openOriginStore(withBranch(session), env).catch(() => undefined);
  await store?.repository.git.ask(['update-ref', '--no-deref', '-d', sharedRef(id)]);
  return [...remarks, ...(await dropWork(session, env))];
}

/** The sessions that `rm --force` could not remove at their sites. */
export function listAbandoned(env: Env): { site: string; id: string }[] {
  const namesIn = (dir: string): string[] => entriesOf(dir).flatMap(({ name }) => (name.includes('.') ? [] : name));
  return namesIn(abandonedDir(env, '')).flatMap((site) => namesIn(abandonedDir(env, site)).map((id) => ({ site, id })));
}

export async function removeAbandoned(env: Env, site: string, only?: string): Promise<void> {
  for (const place of listAbandoned(env).filter((each) => each.site === site && (only ?? each.id) === each.id)) {
    const file = join(abandonedDir(env, site), place.id);
    const note = abandonedFormat.read(file, () => undefined);
    if (note) await callSite(env, place, removeAtSite, note);
    rmSync(file, { force: true });
  }
}

/** Absent where nothing has been sent to the site. */
function projectOf({ id }: Session, env: Env): string | undefined {
  const note = placeNote.read(storeDir(env, id));
  return note?.isSent ? note.project : undefined;
}

/** Whether the branch on this machine has had that commit. */
async function isKnown(session: Session, env: Env, tip: string): Promise<boolean> {
  const store = await openOriginStore(withBranch(session), env);
  const { commit } = await unseal(store.writer, await readShared(session, store));
  return isAncestor(store.writer, tip, commit);
}

function abandonedDir(env: Env, site: string): string {
  return join(stateDir(env), 'sites/abandoned', site);
}
