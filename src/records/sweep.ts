import { basename } from 'node:path';
import type { Env } from '../base/env.ts';
import { describeError } from '../base/errors.ts';
import { runDirsOf } from '../base/paths.ts';
import { retryUnsavedHomes, sweepCredentials } from '../home/sweep.ts';
import { abandonedRunDirs, claimAbandonedRunDir, releaseRunDir } from '../runtimes/run-dirs.ts';
import { copyOfWorkspace, removeWorkspaceCopy } from '../runtimes/workspace-copy.ts';

/** Clears away what killed supervisors left: processes, containers, sockets and credentials. Returns what went wrong. */
export async function sweep(env: Env): Promise<string[]> {
  const problems = abandonedRunDirs(env).length === 0 ? [] : await clearAbandoned(env);
  return [...problems, ...(await retryUnsavedHomes(env))];
}

async function clearAbandoned(env: Env): Promise<string[]> {
  const [{ withLock }, { loadRuntime }] = await Promise.all([
    import('../base/lock.ts'),
    import('../runtimes/table.ts'),
  ]);
  const problems: string[] = [];
  const note = (error: unknown): unknown =>
    problems.push(`could not clear up after a session: ${describeError(error)}`);
  await withLock(runDirsOf(env), async () => {
    for (const { runDir, runtime } of abandonedRunDirs(env)) {
      if (!claimAbandonedRunDir(runDir)) continue;
      await (await loadRuntime(runtime)).sweep?.({ id: basename(runDir), runDir }, env).catch(note);
      try {
        await sweepCredentials(env, runDir);
      } catch (error) {
        note(error);
      }
      await removeWorkspaceCopy(copyOfWorkspace(env, basename(runDir))).catch(note);
      releaseRunDir(runDir);
    }
  }).catch(note);
  return problems;
}
