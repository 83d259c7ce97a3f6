import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { withLock } from '../../base/lock.ts';
import { openRepository } from '../../git/core/open-repository.ts';
import type { OpenRepository } from '../../git/core/run.ts';
import { copiesIn, readWorktreeNote } from '../../git/core/worktree-note.ts';
import { setupFolder, type Worktree } from '../../git/core/worktree.ts';
import { worktreeLock } from '../../git/worktrees/place.ts';
import { digestFiles, findInputs } from '../../git/worktrees/setup-results/inputs.ts';
import { restoreResult } from '../../git/worktrees/setup-results/restore.ts';
import { dropResult, findResults, type KeptResult, trimResults } from '../../git/worktrees/setup-results/store.ts';
import { type Plan, withWarnings } from '../../pipeline/plan.ts';
import { homeIdentity, setupKey } from '../../pipeline/setup-key.ts';
import { SETUP_DONE, withoutSetup } from '../../pipeline/stages/setup.ts';
import { tools } from '../../tools/table.ts';

interface Options {
  /** Whether this launch's own result may be kept, if `setup` has to run. */
  mayKeep: boolean;
  onProgress?(text: string): void;
}

/**
 * For a worktree that no sandbox has had yet: copies a kept result of `setup` into it and takes `setup` out of the plan,
 * or else plans to keep this run's. `setup` runs the code of its commit, so a result is kept and used only while that
 * commit is in the base, where the user has put it.
 */
export async function useKeptSetup(plan: Plan, env: Env, { mayKeep, onProgress }: Options): Promise<Plan> {
  const { worktree, project, settings } = plan;
  await trimResults(env);
  const isWanted = plan.pendingSetup && settings.setup_inputs.length > 0 && settings.workspace === 'read-write';
  if (!isWanted || !worktree || !project.repository) return plan;
  const repository = await openRepository(project.repository, env);
  const matches = await findInputs(repository, settings.setup_inputs);
  const unmatched = settings.setup_inputs.find((_, index) => matches[index]?.length === 0);
  if (unmatched) return withWarnings(plan, `setup_inputs: no file matches ${unmatched}, so setup runs each time`);
  const key = setupKey(plan, await digestFiles(worktree.path, [...matches.flat(), ...impliedInputs(worktree)]), env);

  const result = await usableResult(plan, worktree, repository, key);
  if (result) {
    try {
      await withLock(worktreeLock(env, worktree.path), () => restoreResult(worktree.path, result, { env, onProgress }));
      writeFileSync(join(setupFolder(worktree.path), SETUP_DONE), '');
      onProgress?.('setup is skipped: its inputs are unchanged, so this worktree got a copy of the kept result');
      return withoutSetup(plan);
    } catch (error) {
      plan = withWarnings(plan, `setup runs, since its kept result cannot be used: ${(error as Error).message}`);
    }
  }
  const commit = await repository.git.text(['rev-parse', 'HEAD']);
  if (!mayKeep || !(await isInBase(repository, worktree, commit))) return plan;
  if (result) await dropResult(result.dir);
  const copies = copiesIn(worktree.path);
  return { ...plan, setupToKeep: { key, commit, inputs: matches.flat().filter((name) => !copies.has(name)) } };
}

/** What `setup` may read without a word in `setup_inputs`: copied files such as `.env`, and the choice of a tool's version. */
function impliedInputs({ path, subfolder }: Worktree): string[] {
  const copied = Object.keys(readWorktreeNote(path)?.copied ?? {}).filter((name) => !name.endsWith('/'));
  const versionFiles = Object.values(tools).flatMap((tool) => tool.versionFiles ?? []);
  const rawSubfolder = Buffer.from(subfolder).toString('latin1');
  return [...copied, ...versionFiles.flatMap((name) => [name, join(rawSubfolder, name)])];
}

async function usableResult(
  plan: Plan,
  worktree: Worktree,
  repository: OpenRepository,
  key: string,
): Promise<KeptResult | undefined> {
  for (const result of findResults(worktree.path, key)) {
    if (result.home !== homeIdentity(plan)) await dropResult(result.dir);
    else if (await isInBase(repository, worktree, result.commit)) return result;
  }
  return undefined;
}

/** git ends with 128 for a commit or a branch that is gone. */
async function isInBase({ git }: OpenRepository, { base }: Worktree, commit: string): Promise<boolean> {
  const { code } = await git.run(['merge-base', '--is-ancestor', commit, `refs/heads/${base}`], {
    accept: [0, 1, 128],
  });
  return code === 0;
}
