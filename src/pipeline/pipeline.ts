import { shortenHome } from '../base/paths.ts';
import type { Prompter } from '../base/prompter.ts';
import { readCargo } from '../config/portable.ts';
import { UntrustedError } from '../config/trust.ts';
import { isSandboxed } from '../runtimes/traits.ts';
import type { SignInContext } from './credentials/sign-in.ts';
import { askForSource } from './credentials/source.ts';
import type { Context, Plan, Stage } from './plan.ts';
import { planCounting } from './stages/counting.ts';
import { addCredentials } from './stages/credentials.ts';
import { applyEntry } from './stages/entry.ts';
import { injectInstruction } from './stages/instruction.ts';
import { hideKeys, trustBroker } from './stages/keys.ts';
import { nameLeftOut } from './stages/left-out.ts';
import { planLimits } from './stages/limits.ts';
import { addMcpServers } from './stages/mcp.ts';
import { planNetwork } from './stages/network.ts';
import { addNotices } from './stages/notices.ts';
import { protectRepository } from './stages/repository.ts';
import { resumeConversation } from './stages/resume.ts';
import { completeForRuntime } from './stages/runtime.ts';
import { planFromSettings } from './stages/settings.ts';
import { runSetup } from './stages/setup.ts';
import { copyWorkspace } from './stages/throwaway.ts';
import { disallowTools } from './stages/tools.ts';
import { bringTools, coverToolTokens } from './stages/user-tools.ts';
import { shareWorkspace } from './stages/workspace.ts';
import { useWorktree } from './stages/worktree.ts';
import { skipPermissionPrompts } from './stages/yolo.ts';

const stages: Stage[] = [
  useWorktree,
  shareWorkspace,
  protectRepository,
  applyEntry,
  addCredentials,
  hideKeys,
  addMcpServers,
  bringTools,
  trustBroker,
  planNetwork,
  planLimits,
  disallowTools,
  addNotices,
  resumeConversation,
  planCounting,
  skipPermissionPrompts,
  injectInstruction,
  completeForRuntime,
  coverToolTokens,
  copyWorkspace,
  nameLeftOut,
  runSetup,
];

/**
 * The attach pipeline. Every start, restart, `run` and `plan` goes through it. All asking, of the user or of a program
 * that holds credentials, is done here, so that the stages only decide. `prompter` is absent without a terminal.
 */
export async function planLaunch({ prompter, ...given }: SignInContext & { prompter?: Prompter }): Promise<Plan> {
  const first = await planTrusted(given, prompter);
  const { usersPart, source } = given.usersPart ? given : (readCargo<Context>(given.env) ?? {});
  if (usersPart) return applyStages(first, { ...given, usersPart, source });
  return withOutsideCredentials(first, given, prompter, (context) => applyStages(first, context));
}

/** Does the planning with what `cfg` and the AWS CLI have to give. It may be done twice. */
export async function withOutsideCredentials(
  first: Plan,
  given: SignInContext,
  prompter: Prompter | undefined,
  planWith: (context: Context) => Promise<Plan>,
): Promise<Plan> {
  const source = isSandboxed(first) && !given.signingIn ? await askForSource(first, given, prompter) : undefined;
  const context = { ...given, source };
  const plan = await planWith(context);
  if (!plan.awsExports || context.purpose === 'preview') return plan;
  // Only the stages can tell which profiles the agents' own settings lead to.
  const { exportAwsKeys } = await import('../credentials/cloud-accounts.ts');
  const awsKeys: Context['awsKeys'] = {};
  for (const [name, aws] of Object.entries(plan.awsExports)) awsKeys[name] = await exportAwsKeys(aws, name, given.env);
  return planWith({ ...context, awsKeys });
}

/** The first stage, after asking whether to trust the project's settings if they are new. */
export function planTrusted(context: Context, prompter?: Prompter): Promise<Plan> {
  return planFromSettings(context).catch(async (error: unknown) => {
    if (!(error instanceof UntrustedError) || !prompter) throw error;
    const details = [`${shortenHome(error.file, context.env)} is new or has changed. It says:`, '', ...error.changes];
    if (!(await prompter.confirm("Trust this project's sandbox.toml?", details))) throw error;
    await error.trust();
    return planFromSettings(context);
  });
}

/** All but the first stage, for a caller that changes what the settings gave. */
export async function applyStages(first: Plan, context: Context): Promise<Plan> {
  let plan = first;
  for (const stage of stages) plan = await stage(plan, context);
  return plan;
}
