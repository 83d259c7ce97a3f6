import { agentOf, agentsIn } from '../../agents/table.ts';
import { pickEnv } from '../../base/env.ts';
import type { Source } from '../../credentials/cfg.ts';
import { ambientSources, lookUp } from '../../credentials/env-files.ts';
import { homeDir } from '../../home/location.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { withAgents } from '../credentials/agents.ts';
import { withHome } from '../credentials/home.ts';
import { withHostKeys } from '../credentials/host.ts';
import { forSigningIn, type SignInContext } from '../credentials/sign-in.ts';
import { savedSource } from '../credentials/source.ts';
import { markSecrets, unsetPassedNames, withSecrets } from '../credentials/variables.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { type Plan, type Stage, withWarnings } from '../plan.ts';

/** Gives a sandbox its home, and each agent in it its own credentials and no other's. */
export const addCredentials: Stage = async (start, context: SignInContext) => {
  const { env } = context;
  const agent = agentOf(start);
  if (context.signingIn && agent) return forSigningIn(start, agent, env);
  const passedNames = unsetPassedNames(start);
  const isNeeded = start.agents.length + passedNames.length > 0;
  const { sources, warnings } = isNeeded ? await ambientSources(env) : { sources: [], warnings: [] };
  const passed = pickEnv(Object.fromEntries(passedNames.map((name) => [name, lookUp(sources, name)])));
  const unset = passedNames
    .filter((name) => !(name in passed))
    .map((name) => `${name} is not set here, so the session does not get it`);
  let plan = withSecrets(withWarnings(start, ...warnings, ...unset), passed);
  if (!isSandboxed(plan)) return markSecrets(await withHostKeys(plan, sources, env));

  const source = context.source ?? savedSource(plan.settings.credentials);
  plan = withHome(
    plan,
    homeDir(env, { project: plan.project.root, profile: plan.profile, credentials: source.name }),
    env,
  );
  return withAgents(withExports(plan, source), source, sources, context);
};

function withExports(start: Plan, { exported, picked, pending }: Source): Plan {
  const aliases = Object.fromEntries(agentsIn(start).flatMap(({ home }) => Object.entries(home.aliases ?? {})));
  let plan = withHomePlan(withSecrets(start, exported.env), { picked });
  for (const [path, file] of Object.entries(exported.files)) plan = withHomeFile(plan, aliases[path] ?? path, file);
  return pending ? withWarnings(plan, "A real launch adds a cfg profile's files and variables.") : plan;
}
