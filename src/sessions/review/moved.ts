import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { Env } from '../../base/env.ts';
import { contains, realPath } from '../../base/paths.ts';
import { isStoreOf, storeDir } from '../../git/checkpoints/store.ts';
import { subfolders } from '../../git/core/git-folders.ts';
import { findProject } from '../../git/core/project.ts';
import { entryAt, readSmallFile } from '../../git/core/small-file.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { writeRecord } from '../../records/write.ts';
import { withRecords } from '../names.ts';
import { repositoryOf } from './open.ts';

/** Finds a session in order to work on its files. */
export function findWork(env: Env, name: string): Promise<Session> {
  return followMove(findSession(env, name), env);
}

/** If the session's project has been moved or renamed, and its new place can be found, brings its sessions there. */
export async function followMove(session: Session, env: Env): Promise<Session> {
  const place = repositoryOf(session) ? undefined : findNewPlace(session, env);
  if (!place) return session;
  const moved = (path: string): string =>
    contains(session.project, path) ? join(place.root, relative(session.project, path)) : path;
  await withRecords(env, (sessions) => {
    for (const { state: _state, running: _running, ...record } of sessions) {
      // Another repository may have taken the old place since, with sessions of its own.
      const belongs = record.id === session.id || isStoreOf(storeDir(env, record.id), place.commonDir);
      if (record.project !== session.project || !belongs) continue;
      const { dir, worktree, request } = record;
      if (worktree) repairWorktree(worktree.path, place.commonDir);
      writeRecord(env, {
        ...{ ...record, project: place.root, dir: moved(dir), request: { ...request, dir: moved(request.dir) } },
        worktree: worktree && { ...worktree, origin: moved(worktree.origin) },
      });
    }
  });
  return findSession(env, session.id);
}

/**
 * Looks where the worktree leads, where the command was given, and where a link in the old place leads. Only the very
 * same git folder counts, except that `git worktree repair` vouches for one that was copied to another disk.
 */
function findNewPlace({ id, project, worktree }: Session, env: Env): { root: string; commonDir: string } | undefined {
  for (const dir of [worktree?.path, '.', project]) {
    const path = dir && realPath(dir);
    const { root, repository } = path && isAbsolute(path) && entryAt(path) ? findProject(path) : { root: project };
    if (!repository || root === project) continue;
    const isRepaired = repository.checkout === worktree?.path && repository.gitDir !== repository.commonDir;
    if ((isRepaired && !entryAt(project)?.isDirectory()) || isStoreOf(storeDir(env, id), repository.commonDir)) {
      return { root, commonDir: repository.commonDir };
    }
  }
  return undefined;
}

/** What `git worktree repair` does, for one worktree. That command would also rewrite the user's own. */
function repairWorktree(path: string, commonDir: string): void {
  const file = join(path, '.git');
  const gitDirs = subfolders(join(commonDir, 'worktrees'));
  const gitDir = gitDirs.find((dir) => readSmallFile(join(dir, 'gitdir'))?.trim() === file);
  if (!gitDir || !entryAt(file)?.isFile()) return;
  // Written in place, since replacing the file would take a running sandbox's read-only mount off it.
  const descriptor = openSync(file, constants.O_WRONLY | constants.O_TRUNC | constants.O_NOFOLLOW);
  writeFileSync(descriptor, `gitdir: ${gitDir}\n`);
  closeSync(descriptor);
}
