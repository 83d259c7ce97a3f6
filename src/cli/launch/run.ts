import { planLaunch } from '../../pipeline/pipeline.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { runInline } from '../../supervisor/inline.ts';
import { note, warn } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

export async function run(request: LaunchRequest): Promise<void> {
  const env = process.env;
  let plan = await planLaunch({ request, env, prompter: terminalPrompter(), purpose: 'inline' });
  if (plan.worktree) plan = await (await import('../../sessions/review/lifecycle.ts')).createWorktree(plan, env);
  for (const warning of plan.warnings) warn(warning);
  const { exitCode, error } = await runInline(plan, env);
  if (error) note(error);
  if (plan.worktree) note(`the work is in ${plan.worktree.path}, on the branch ${plan.worktree.branch}`);
  process.exitCode = exitCode;
}
