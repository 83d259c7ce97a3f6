import type { Context, Plan, Stage } from './plan.ts';
import { addCredentials } from './stages/credentials.ts';
import { injectInstruction } from './stages/instruction.ts';
import { nameLeftOut } from './stages/left-out.ts';
import { planLimits } from './stages/limits.ts';
import { planNetwork } from './stages/network.ts';
import { addNotices } from './stages/notices.ts';
import { protectRepository } from './stages/repository.ts';
import { resumeConversation } from './stages/resume.ts';
import { completeForRuntime } from './stages/runtime.ts';
import { planFromSettings } from './stages/settings.ts';
import { runSetup } from './stages/setup.ts';
import { disallowTools } from './stages/tools.ts';
import { copyWorkspace } from './stages/throwaway.ts';
import { bringTools, coverToolTokens } from './stages/user-tools.ts';
import { shareWorkspace } from './stages/workspace.ts';
import { useWorktree } from './stages/worktree.ts';
import { skipPermissionPrompts } from './stages/yolo.ts';

const stages: Stage[] = [
  useWorktree,
  shareWorkspace,
  protectRepository,
  addCredentials,
  bringTools,
  planNetwork,
  planLimits,
  disallowTools,
  addNotices,
  resumeConversation,
  skipPermissionPrompts,
  injectInstruction,
  completeForRuntime,
  coverToolTokens,
  copyWorkspace,
  nameLeftOut,
  runSetup,
];

/** The attach pipeline. Every start, restart, `run` and `plan` goes through it. It decides, and starts nothing. */
export async function planLaunch(context: Context): Promise<Plan> {
  return applyStages(await planFromSettings(context), context);
}

/** All but the first stage, for a caller that changes what the settings gave. */
export async function applyStages(first: Plan, context: Context): Promise<Plan> {
  let plan = first;
  for (const stage of stages) plan = await stage(plan, context);
  return plan;
}
