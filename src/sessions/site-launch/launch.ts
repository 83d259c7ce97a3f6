import { join } from 'node:path';
import { type Env, pickEnv, splitAssignment } from '../../base/env.ts';
import { type Config, loadConfig } from '../../config/load.ts';
import { variablesIn } from '../../config/mcp.ts';
import { type PortableSettings, toPortable } from '../../config/portable.ts';
import { resolveProfile } from '../../config/profiles.ts';
import type { Source } from '../../credentials/cfg.ts';
import { ambientSources, lookUp } from '../../credentials/env-files.ts';
import type { ChosenAgent } from '../../pipeline/credentials/chosen.ts';
import { SOME_HOME } from '../../pipeline/credentials/users-part.ts';
import { misplacedOptions } from '../../pipeline/launch-warnings.ts';
import { withOutsideCredentials } from '../../pipeline/pipeline.ts';
import { type Context, type Plan, withMounts, withWarnings } from '../../pipeline/plan.ts';
import { planCredentials } from '../../pipeline/stages/credentials.ts';
import { applyEntry } from '../../pipeline/stages/entry.ts';
import { withUserVariables } from '../../pipeline/stages/workspace.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import type { PackedLaunch, SiteLaunch } from '../sites/plan.ts';
import type { Caller } from '../start.ts';
import type { Cargo } from './cargo.ts';
import { packHomeFiles } from './home-files.ts';
import { refuseLocalAddresses, refuseLocalSettings, withoutLocalMounts } from './local-only.ts';
import { lendSignIns } from './sign-ins.ts';

/** The site has its own terminal type and locales. */
const OF_THE_TERMINAL = /^(TERM_PROGRAM(_VERSION)?|COLORTERM|COLORFGBG|(NO|FORCE)_COLOR|TZ)$/;

/** The stages that read the user's keys and agent settings, as far as they can be run without the site's paths. */
interface Draft {
  plan: Plan;
  chosen: ChosenAgent[];
  source?: Source;
}

/** On the laptop, while planning: it may ask and add warnings, and changes nothing. */
export async function packCargo(launch: SiteLaunch, caller: Caller): Promise<PackedLaunch> {
  const { plan, request, env } = launch;
  const config = loadConfig(env, request.dir);
  const { settings, warnings } = packSettings(launch, config);
  const draft = await makeDraft(launch, caller);
  const { unset, ...variables } = await packVariables(draft.plan, settings, env);
  refuseLocalAddresses(launch, draft.plan, { ...variables.secrets, ...variables.env });
  const lent = lendSignIns(draft.plan, draft.chosen, draft.source);
  const home = packHomeFiles(draft.plan, env);
  const cargo: Cargo = {
    settings,
    usersPart: { ...variables, agents: lent.agents, leftOut: [...draft.plan.leftOut, ...home.leftOut] },
    source: lent.source,
    homeFiles: home.files,
  };
  const keyless = draft.chosen.filter((one) => one.lacksCredentials).map(({ name }) => `a key for ${name}`);
  const all = [...warnings, ...draft.plan.warnings, ...lent.warnings, ...home.warnings];
  return {
    ...launch,
    request: { ...request, credentials: draft.source?.picked ?? request.credentials },
    plan: withWarnings(plan, ...new Set(all)),
    cargo,
    lent: { lacking: [...keyless, ...unset], signIns: lent.signIns },
  };
}

/** It throws for a setting or a flag that can apply only on this machine. */
export function packSettings(launch: SiteLaunch, config: Config): { settings: PortableSettings; warnings: string[] } {
  const { plan, request } = launch;
  const profile = resolveProfile(config, plan.profile);
  const portable = withoutLocalMounts(launch, profile.settings);
  const settings = toPortable(config, { ...profile, settings: portable.settings }, plan);
  refuseLocalSettings(launch, settings);
  const misplaced = plan.agent ? misplacedOptions(request.command, config) : [];
  return { settings, warnings: [...profile.warnings, ...misplaced, ...portable.warnings] };
}

async function makeDraft({ plan, request, env }: SiteLaunch, { prompter }: Caller): Promise<Draft> {
  const project = { source: plan.project.root, target: plan.project.root, writable: true };
  // Like a new worktree, the site's has none of the project's uncommitted agent settings.
  const places = { dir: join(plan.runDir, 'worktree'), home: SOME_HOME, warnings: [] };
  const start = withUserVariables(withMounts({ ...plan, ...places }, project), env);
  const found: Omit<Draft, 'plan'> = { chosen: [] };
  const planWith = async (context: Context): Promise<Plan> => {
    const { plan: draft, chosen = [] } = await planCredentials(await applyEntry(start, context), context);
    Object.assign(found, { chosen, source: context.source });
    return draft;
  };
  return {
    plan: await withOutsideCredentials(plan, { request, env, purpose: 'window' }, prompter, planWith),
    ...found,
  };
}

/** Only the variables that the settings name. On the host an agent gets its keys as variables too. */
async function packVariables(
  draft: Plan,
  { mcp }: PortableSettings,
  env: Env,
): Promise<Pick<Cargo['usersPart'], 'env' | 'secrets'> & { unset: string[] }> {
  const { settings } = draft;
  const passed = settings.env.filter(isBareName);
  const ofServers = Object.values(mcp).flatMap(({ command, args = [], env: entries = [], url, headers = [] }) => [
    ...[command, url, ...args, ...entries, ...headers].flatMap((text) => variablesIn(text ?? '')),
    ...entries.filter(isBareName),
  ]);
  const { sources } = await ambientSources(env);
  const named = [...passed, ...Object.keys(settings.secrets), ...ofServers.filter((name) => name !== 'HOME')];
  const secrets = pickEnv(Object.fromEntries(named.map((name) => [name, lookUp(sources, name)])));
  return {
    env: pickEnv(env, (name) => passed.includes(name) || OF_THE_TERMINAL.test(name)),
    secrets: { ...(isSandboxed(draft) ? {} : draft.env), ...secrets },
    unset: [...new Set(named)].filter((name) => !(name in secrets) && env[name] === undefined),
  };
}

function isBareName(entry: string): boolean {
  return splitAssignment(entry)[1] === undefined;
}
