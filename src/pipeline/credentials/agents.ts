import type { Agent } from '../../agents/agent.ts';
import { requiredHosts } from '../../agents/hosts.ts';
import { agents } from '../../agents/table.ts';
import { pickEnv, type Env } from '../../base/env.ts';
import { shortenHome } from '../../base/paths.ts';
import { chooseCredentials, isSignedIn, signedInProviders, type Credentials } from '../../credentials/choose.ts';
import { envFiles } from '../../credentials/env-files.ts';
import { fileContent, LASTING_HOME } from '../../credentials/home-plan.ts';
import { DEFAULT_SET, listSets } from '../../credentials/sets.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { withWarnings, type Plan } from '../plan.ts';
import type { Source } from './source.ts';
import { markSecrets, withDefaultEnv, withSecrets } from './variables.ts';

interface Chosen {
  agent: Agent;
  credentials: Credentials;
}

/** Signs each agent in with its own credentials, and sets it up to start at its prompt. */
export function withAgents(start: Plan, source: Source, ambient: Record<string, string>, env: Env): Plan {
  const sources = { given: start.env, exported: source.exported.files, set: source.set, ambient, env };
  const chosen = start.agents.map((name) => ({
    agent: agents[name],
    credentials: chooseCredentials(agents[name], sources),
  }));
  const rivals = chosen.flatMap(rivalKeys);
  let plan = start;
  for (const { agent, credentials } of chosen) {
    plan = withSecrets(
      plan,
      pickEnv(credentials.keys, (name) => !rivals.includes(name)),
    );
    plan = withWarnings(plan, ...signInWarnings({ agent, credentials }, plan, source, env));
  }
  plan = chosen.reduce(withSetUp, plan);
  return markSecrets(
    plan,
    chosen.flatMap(({ credentials }) => Object.values(credentials.keys)),
  );
}

/** Keys that would displace the sign-in of this agent, were they in the sandbox for another's sake. */
function rivalKeys({ agent, credentials }: Chosen): string[] {
  if (agent.signIn.manyProviders || !isSignedIn(agent, credentials)) return [];
  return agent.signIn.keyVariables.filter((name) => !(name in credentials.keys));
}

export function withSetUp(start: Plan, { agent, credentials }: Chosen): Plan {
  if (!start.homePlan) return start;
  const env = { ...credentials.keys, ...start.env };
  const setUp = agent.setUp({
    home: start.home,
    lastingHome: LASTING_HOME,
    trustedDirs: [...new Set([start.dir, start.project.repository?.checkout ?? start.dir, start.project.root])],
    env,
    withheld: Object.keys(credentials.keys).filter((name) => !(name in start.env)),
    files: Object.keys(credentials.files),
  });
  const { settings, shared, hosts, baseUrls } = start.homePlan;
  let plan = withHomePlan(withDefaultEnv(start, setUp.env), {
    settings: { ...settings, ...setUp.settings },
    shared: [...shared, ...credentials.shared],
    hosts: [...new Set([...hosts, ...requiredHosts(agent.hosts, env, signedInProviders(credentials))])],
    baseUrls: [...new Set([...baseUrls, ...baseUrlsOf(agent, start)])],
  });
  for (const [path, file] of Object.entries({ ...credentials.files, ...setUp.files })) {
    if (!credentials.shared.some((other) => other.path === path)) plan = withHomeFile(plan, path, file);
  }
  return plan;
}

/** A settings file from `cfg` is the host's too, and often names a gateway. */
function baseUrlsOf(agent: Agent, plan: Plan): string[] {
  const exported = Object.keys(agent.home.settings).flatMap((path) => {
    const file = plan.homePlan?.files[path];
    const found = file
      ? fileContent(file)
          .toString()
          .matchAll(/base_?url"?\s*[:=]\s*["'](https?:[^"']+)/gi)
      : [];
    return [...found].map(([, url]) => url);
  });
  const urls = [...agent.hosts.baseUrlVariables.map((name) => plan.env[name]), ...exported];
  return urls.filter((url): url is string => Boolean(url));
}

function signInWarnings({ agent, credentials }: Chosen, plan: Plan, source: Source, env: Env): string[] {
  const isAskedFor = plan.agent === agent.name || plan.settings.agents.includes(agent.name);
  const exportsSettings = Object.keys(agent.home.settings).some((path) => path in source.exported.files);
  if (!isAskedFor || source.pending || exportsSettings) return [];
  const isNamed = source.set !== DEFAULT_SET;
  const login = `\`sandmux login ${agent.name}${isNamed ? ` --credentials ${source.set}` : ''}\``;
  if (!isSignedIn(agent, credentials)) {
    const key = agent.signIn.keyVariables.slice(0, 2).join(' or ');
    return [`${agent.title} has no credentials. Run ${login}, or put ${key} in ${shortenHome(envFiles(env)[0], env)}.`];
  }
  const lacksAgent = isNamed && !listSets(env, agent.name).includes(source.set);
  return lacksAgent
    ? [`The set "${source.set}" has no sign-in for ${agent.title}, so your usual key is used. Run ${login}.`]
    : [];
}
