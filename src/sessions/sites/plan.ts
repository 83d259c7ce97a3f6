import { agentOf } from '../../agents/table.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { instructionDigest } from '../../pipeline/conversation.ts';
import { planTrusted } from '../../pipeline/pipeline.ts';
import type { Context, Plan } from '../../pipeline/plan.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { injectInstruction } from '../../pipeline/stages/instruction.ts';
import { askedRuntime } from '../../pipeline/stages/settings.ts';
import { listSessions } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { reachSite } from '../../sites/reach.ts';
import { findSite } from '../../sites/table.ts';
import { restoreVariables } from '../kept-variables.ts';
import { checkName } from '../names.ts';
import type { Cargo } from '../site-launch/cargo.ts';
import type { Lent } from '../site-launch/last-launch.ts';
import { packCargo } from '../site-launch/launch.ts';
import { planWork } from '../site-work/launch.ts';
import { dismissStandby, type Standby } from '../standby.ts';
import { type Caller, type Launch, refuseUncheckable } from '../start.ts';

/** A launch for a site. Its plan has only the settings, the worktree and the instruction: the site plans the rest. */
export interface SiteLaunch extends Launch {
  site: string;
}

export interface PackedLaunch extends SiteLaunch {
  cargo: Cargo;
  lent: Lent;
  /** Set where the link starts it, which must not disturb a session that runs by now. */
  isRelaunch?: boolean;
}

export async function planOnSite(request: LaunchRequest, caller: Caller, standby?: Standby): Promise<PackedLaunch> {
  await dismissStandby(standby, caller.env);
  if (request.name !== undefined) checkName(request.name, listSessions(caller.env).sessions);
  return planFor({ request }, caller);
}

export function planRestartOnSite(session: Session, caller: Caller, fresh: boolean): Promise<PackedLaunch> {
  const request = { ...session.request, env: restoreVariables(caller.env, session.id, session.request.env) };
  return planFor({ request, session, fresh }, caller);
}

/** All asking is done here, and nothing is changed. */
async function planFor(given: Pick<Launch, 'request' | 'session' | 'fresh'>, caller: Caller): Promise<PackedLaunch> {
  const { env } = caller;
  const site = findSite(env, given.request.on ?? '').name;
  const request = { ...given.request, on: site };
  const context: Context = { id: given.session?.id, request, env, purpose: 'window' };
  const plan = await withInstruction(await planSettings(context, caller), context, given);
  if (request.untilCheck) refuseUncheckable(plan);
  const launch = await packCargo(await planWork({ ...given, request, env, site, plan }, caller), caller);
  await reachSite(env, site, caller.prompter);
  return launch;
}

/** Which runtime `auto` means is for the site to say. Until then it counts as one that isolates. */
export async function planSettings(context: Context, { prompter }: Caller): Promise<Plan> {
  const { request, env } = context;
  const plan = await planTrusted({ ...context, request: { ...request, runtime: 'bwrap' } }, prompter);
  const runtime = askedRuntime(request, resolveProfile(loadConfig(env, plan.dir), plan.profile).settings);
  const settings = { ...plan.settings, runtime };
  // The site gives the same warnings, and knows better.
  return { ...plan, settings, runtime: runtime === 'auto' ? 'bwrap' : runtime, warnings: [] };
}

/** The site's pipeline hands the instruction over. This only finds what the user has to be told before the start. */
async function withInstruction(plan: Plan, context: Context, { session, fresh }: Partial<Launch>): Promise<Plan> {
  const agent = agentOf(plan);
  if (!agent?.instruction) {
    const { instructionRefusal, warnings } = await injectInstruction(plan, context);
    return { ...plan, instructionRefusal, warnings };
  }
  const resumed = fresh ? undefined : session?.state.conversation;
  const present = isSandboxed(plan) ? instructionDigest(plan.settings.custom_instruction) : undefined;
  const isStale =
    resumed?.used && resumed.instruction !== present && !agent.interaction.conversations?.renewInstruction;
  return isStale ? { ...plan, conversation: { staleInstruction: true } } : plan;
}
