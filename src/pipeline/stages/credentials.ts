import { agentOf, agentsIn } from '../../agents/table.ts';
import { pickEnv } from '../../base/env.ts';
import type { Source } from '../../credentials/cfg.ts';
import { lookUp } from '../../credentials/env-files.ts';
import { homeDir } from '../../home/location.ts';
import { isSandboxed, TRAITS } from '../../runtimes/traits.ts';
import { withAgents, withChosenAgents } from '../credentials/agents.ts';
import type { ChosenAgent } from '../credentials/chosen.ts';
import { withHome } from '../credentials/home.ts';
import { withHostKeys } from '../credentials/host.ts';
import { forSigningIn, type SignInContext } from '../credentials/sign-in.ts';
import { savedSource } from '../credentials/source.ts';
import { atHome, usersVariables } from '../credentials/users-part.ts';
import { markSecrets, unsetPassedNames, withSecrets } from '../credentials/variables.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { type Plan, type Stage, withLeftOut, withWarnings } from '../plan.ts';

/** Gives a sandbox its home, and each agent in it its own credentials and no other's. */
export const addCredentials: Stage = async (start, context) => (await planCredentials(start, context)).plan;

/** That stage, which also tells what it has chosen for each agent. */
export async function planCredentials(
  start: Plan,
  context: SignInContext,
): Promise<{ plan: Plan; chosen?: ChosenAgent[] }> {
  const { env, usersPart } = context;
  const agent = agentOf(start);
  if (context.signingIn && agent) return { plan: forSigningIn(start, agent, env) };
  const passedNames = unsetPassedNames(start);
  const isNeeded = start.agents.length + passedNames.length > 0;
  const { sources, warnings } = isNeeded ? await usersVariables(context) : { sources: [], warnings: [] };
  const passed = pickEnv(Object.fromEntries(passedNames.map((name) => [name, lookUp(sources, name)])));
  const unset = passedNames
    .filter((name) => !(name in passed))
    .map((name) => `${name} is not set here, so the session does not get it`);
  let plan = withSecrets(withWarnings(start, ...warnings, ...unset), passed);
  if (!isSandboxed(plan)) return { plan: markSecrets(await withHostKeys(plan, sources, env)) };

  const source = context.source ?? savedSource(plan.settings.credentials);
  const owner = { project: plan.project.root, profile: plan.profile, credentials: source.name };
  plan = withHome(plan, TRAITS[plan.runtime].fixedHome ?? homeDir(env, owner), env);
  plan = withExports(plan, source);
  if (!usersPart) return withAgents(plan, source, sources, context);
  plan = withLeftOut(withHomePlan(plan, { usersHome: usersPart.home }), ...usersPart.leftOut);
  return { plan: withChosenAgents(plan, atHome(usersPart.agents, plan.home), context) };
}

function withExports(start: Plan, { exported, picked, pending }: Source): Plan {
  const aliases = Object.fromEntries(agentsIn(start).flatMap(({ home }) => Object.entries(home.aliases ?? {})));
  let plan = withHomePlan(withSecrets(start, exported.env), { picked });
  for (const [path, file] of Object.entries(exported.files)) plan = withHomeFile(plan, aliases[path] ?? path, file);
  return pending ? withWarnings(plan, "A real launch adds a cfg profile's files and variables.") : plan;
}
