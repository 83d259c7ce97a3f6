import { realPath } from '../../base/paths.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { dropEarlyHelperUnlessFor, startHelperEarly } from '../../runtimes/bwrap/helper.ts';
import { note, warn } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

export async function run(request: LaunchRequest): Promise<void> {
  const env = process.env;
  // For where `head-start.ts` has started none.
  startHelperEarly(env, [realPath(request.dir)], request.runtime);
  const { planLaunch } = await import('../../pipeline/pipeline.ts');
  const { runInline } = await import('../../supervisor/inline.ts');
  let plan = await planLaunch({ request, env, prompter: terminalPrompter(), purpose: 'inline' });
  dropEarlyHelperUnlessFor(plan.runtime);
  if (plan.worktree)
    plan = await (await import('../../sessions/review/create-worktree.ts')).createWorktree(plan, env, note);
  for (const warning of plan.warnings) warn(warning);
  const { exitCode, error } = await runInline(plan, env);
  if (error) note(error);
  if (plan.worktree) note(`the work is in ${plan.worktree.path}, on the branch ${plan.worktree.branch}`);
  process.exitCode = exitCode;
}
