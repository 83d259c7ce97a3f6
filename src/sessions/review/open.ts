import { dirname } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { contains } from '../../base/paths.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import type { Settings } from '../../config/settings.ts';
import { secureCheckpoints } from '../../git/checkpoints/checkpoints.ts';
import { openStore, type Store } from '../../git/checkpoints/store.ts';
import { survey } from '../../git/checkpoints/survey.ts';
import { tidyStore } from '../../git/checkpoints/tidy.ts';
import { findProject, type Repository } from '../../git/core/project.ts';
import { entryAt } from '../../git/core/small-file.ts';
import { NotRunningError, request, UnresponsiveError } from '../../records/control.ts';
import { neighboursOf } from '../../records/neighbours.ts';
import type { Session } from '../../records/session.ts';
import { updateEndedSession } from '../ended.ts';

/** For a session at a site it fetches the work first, and opens the mirror; see `site-work/exchange.ts`. */
export async function openSessionStore(session: Session, env: Env): Promise<Store> {
  if (session.site) return (await import('../site-work/exchange.ts')).fetchWork(session, env);
  // Its store follows the author's files.
  if (session.reviewOf) {
    throw new SandmuxError(
      `${session.name} is a review, and has no work of its own`,
      `Read its findings with \`sandmux answer ${session.name}\`, or name the session that it reviews.`,
    );
  }
  const repository = repositoryOf(session);
  if (!repository) throw whyNoRepository(session);
  const store = await openStore(session, repository, env);
  await secureCheckpoints(store);
  // A supervisor does this itself. It only saves room, so no command fails for it.
  if (!session.running) await tidyStore(store).catch(() => undefined);
  return store;
}

export function whyNoRepository({ name, dir, project, worktree, state }: Session): SandmuxError {
  if (state.beforeFirstTurn && !entryAt(dir)) {
    const cure = state.queued ? 'It is queued.' : `Start it with \`sandmux restart ${name}\`.`;
    return new SandmuxError(`${name} has not begun its task, and has no files yet`, cure);
  }
  if (!entryAt(project)?.isDirectory()) {
    const repair = worktree ? ', after `git worktree repair` if it is on another disk' : '';
    return new SandmuxError(
      `the project of ${name} is gone from ${project}`,
      `If you moved it, give this command in its new place${repair}. Otherwise put it back, or remove the session.`,
    );
  }
  if (!entryAt(dir)) {
    return new SandmuxError(`the directory of ${name}, ${dir}, is gone`, 'Put it back, or remove the session.');
  }
  if (worktree) {
    return new SandmuxError(
      `${worktree.path} is no longer a worktree of ${project}`,
      'Run `git worktree repair` in the repository that it belongs to, and give this command there.',
    );
  }
  return new SandmuxError(
    `this needs a git repository, and ${name} works in ${dir}, which is not in one`,
    `Run \`git init\` there, then \`sandmux restart ${name}\`.`,
  );
}

/** A `.git` that the session has made in its own folder does not take it out of the project that it started in. */
export function repositoryOf({ dir, project, worktree }: Session): Repository | undefined {
  for (let from = worktree?.path ?? dir; from !== dirname(from); from = dirname(from)) {
    const { root, repository } = findProject(from);
    if (!repository || (worktree && !contains(worktree.path, repository.checkout))) return undefined;
    if (root === project) return entryAt(dir) && repository;
  }
  return undefined;
}

/** Waits for the checkpoint of a turn that has only just ended. The files can be read without a supervisor. */
export async function settle(session: Session): Promise<void> {
  try {
    if (session.state.launched && !session.site) await request(session, 'refreshChanges');
  } catch (error) {
    if (!(error instanceof NotRunningError || error instanceof UnresponsiveError)) throw error;
  }
}

/** Brings the changes and conflicts that are shown for a session up to date. A site gets what has changed here. */
export async function refresh(session: Session, env: Env): Promise<void> {
  if (session.reviewOf) return undefined;
  if (session.site) return (await import('../site-work/exchange.ts')).tellSite(session, env);
  if (session.running && !session.state.hibernated) return settle(session);
  const repository = repositoryOf(session);
  if (!repository) return undefined;
  const store = await openStore(session, repository, env);
  await updateEndedSession(env, session.id, await survey(store, () => neighboursOf(env, session.project, session.id)));
  return undefined;
}

/** Whether a call to its site would have to wait: for one that does not answer, or for a place to be made there. */
export function isFarOff({ site, running, state }: Session): boolean {
  return site !== undefined && (!running || Boolean(state.hibernated || state.queued || state.unreachable));
}

export function settingsOf({ project, profile }: Session, env: Env): Settings {
  return resolveProfile(loadConfig(env, project), profile).settings;
}
