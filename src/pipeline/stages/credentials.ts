import { agents } from '../../agents/table.ts';
import { pickEnv } from '../../base/env.ts';
import { lookUpVariables } from '../../credentials/env-files.ts';
import { homeDir } from '../../credentials/home-location.ts';
import { DEFAULT_SET } from '../../credentials/sets.ts';
import { withAgents } from '../credentials/agents.ts';
import { withHome } from '../credentials/home.ts';
import { forSigningIn, type SignInContext } from '../credentials/sign-in.ts';
import { findSource, type Source } from '../credentials/source.ts';
import {
  markSecrets,
  plainVariables,
  unsetPassedNames,
  withDefaultEnv,
  withSecrets,
} from '../credentials/variables.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { isSandboxed, withWarnings, type Plan, type Stage } from '../plan.ts';

/** Gives a sandbox its home, and each agent in it its own credentials and no other's. */
export const addCredentials: Stage = async (start, context: SignInContext) => {
  const { env } = context;
  if (context.signingIn && start.agent) return forSigningIn(start, agents[start.agent], env);
  const present = start.agents.map((name) => agents[name]);
  const keyNames = present.flatMap((agent) => agent.signIn.keyVariables);
  const plainNames = present.flatMap(plainVariables);
  const passedNames = unsetPassedNames(start);
  const { values, warnings } = await lookUpVariables([...keyNames, ...plainNames, ...passedNames], env);
  const named = (names: string[]): Record<string, string> => pickEnv(values, (name) => names.includes(name));

  const unset = passedNames
    .filter((name) => !(name in values))
    .map((name) => `${name} is not set here, so the session does not get it`);
  let plan = withSecrets(withWarnings(start, ...warnings, ...unset), named(passedNames));
  if (!isSandboxed(plan)) return markSecrets(withHostKeys(withDefaultEnv(plan, named(plainNames)), values));

  const source = await findSource(plan, context);
  plan = withHome(
    plan,
    homeDir(env, { project: plan.project.root, profile: plan.profile, credentials: source.name }),
    env,
  );
  plan = withDefaultEnv(withExports(plan, source), named(plainNames));
  return withAgents(plan, source, named(keyNames), env);
};

/** On the host an agent has its own sign-in and the whole environment, so only a key from `.env` can be missing. */
function withHostKeys(plan: Plan, values: Record<string, string>): Plan {
  if (!plan.agent) return plan;
  const { keyVariables, manyProviders } = agents[plan.agent].signIn;
  const found = keyVariables.filter((name) => plan.env[name] ?? values[name]);
  const keys = pickEnv(values, (name) => (manyProviders ? found.includes(name) : name === found[0]));
  const { credentials } = plan.settings;
  const warnings =
    credentials === DEFAULT_SET ? [] : [`On the host the agent uses its own sign-in, not "${credentials}".`];
  return withWarnings(withSecrets(plan, keys), ...warnings);
}

function withExports(start: Plan, { exported, picked, pending }: Source): Plan {
  const aliases = Object.fromEntries(start.agents.flatMap((name) => Object.entries(agents[name].home.aliases ?? {})));
  let plan = withHomePlan(withSecrets(start, exported.env), { picked });
  for (const [path, file] of Object.entries(exported.files)) plan = withHomeFile(plan, aliases[path] ?? path, file);
  return pending ? withWarnings(plan, "A real launch adds a cfg profile's files and variables.") : plan;
}
