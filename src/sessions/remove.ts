import { rmSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { describeError, SandmuxError } from '../base/errors.ts';
import { withLock } from '../base/lock.ts';
import { mergeLock, storeDir } from '../git/checkpoints/store.ts';
import { entryAt } from '../git/core/small-file.ts';
import { filesDir, recordFile, stateFile } from '../records/paths.ts';
import type { Session } from '../records/session.ts';
import { forgetVariables } from './kept-variables.ts';
import { withRecordsLock } from './names.ts';
import { dropWork, unsavedWork } from './review/drop-work.ts';
import { followMove } from './review/moved.ts';
import { repositoryOf, whyNoRepository } from './review/open.ts';
import { stopSession } from './stop.ts';

export class UnsavedWorkError extends SandmuxError {
  constructor(
    name: string,
    readonly losses: string[],
    { cause = 'has work that exists nowhere else', cure = `Land it with \`sandmux merge ${name}\`` } = {},
  ) {
    super(`${name} ${cause}`, [...losses, `${cure}, or drop it with \`sandmux rm --force ${name}\`.`].join('\n'));
  }
}

interface RemoveOptions {
  force?: boolean;
  /** All sessions, where the caller has read them already. No later one can share a worktree with one of these. */
  listed?: Session[];
}

/** Stops the session and removes its record, logs, checkpoints and worktree. Returns remarks on what stays. */
export async function removeSession(
  found: Session,
  env: Env,
  { force, listed }: RemoveOptions = {},
): Promise<string[]> {
  const session = await followMove(found, env);
  // A merge that is under way needs the worktree and the checkpoints' folder to its end.
  const merging = mergeLock(storeDir(env, session.id));
  if (entryAt(`${merging}.lock`)) await withLock(merging, () => undefined);
  if (session.site) return (await import('./site-work/remove.ts')).removeFromSite(session, env, force);
  const refuseToLoseWork = async (): Promise<void> => {
    const losses = force ? [] : await unsavedWork(session, env, listed);
    if (losses.length === 0) return;
    const cause = repositoryOf(session) ? [] : [describeError(whyNoRepository(session))];
    throw new UnsavedWorkError(session.name, [...losses, ...cause]);
  };
  // Before, so that a refusal leaves it running, and after, for what it wrote in its last moments.
  if (session.running) await refuseToLoseWork();
  await stopSession(session, env);
  await refuseToLoseWork();
  const remarks = await dropWork(session, env, listed);
  await withRecordsLock(env, () => {
    for (const path of [recordFile, stateFile, filesDir])
      rmSync(path(env, session.id), { recursive: true, force: true });
  });
  forgetVariables(env, session.id);
  return remarks;
}
