import type { Agent } from '../../agents/agent.ts';
import type { Tree } from '../../agents/home.ts';
import { KEYS_BESIDE } from '../../agents/models.ts';
import { agentsIn } from '../../agents/table.ts';
import { merged } from '../../agents/tree.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { shortenHome } from '../../base/paths.ts';
import type { Source } from '../../credentials/cfg.ts';
import { chooseCredentials, type Credentials, signedInProviders } from '../../credentials/choose.ts';
import { envFiles, type VariableSource } from '../../credentials/env-files.ts';
import { DEFAULT_SET, listSets } from '../../credentials/sets.ts';
import { describeLeftOut } from '../../home/own/left-out.ts';
import type { Own } from '../../home/own/settings.ts';
import { LASTING_HOME } from '../../home/plan.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { agentSecrets } from '../keys/agent-secrets.ts';
import { type Context, type Plan, withLeftOut, withWarnings } from '../plan.ts';
import { withAccounts } from './accounts.ts';
import { describeAddresses, lacksHosts, withModelHosts } from './addresses.ts';
import { readUserAgent, type UserAgent, withOwn } from './own.ts';
import { markSecrets, withDefaultEnv, withSecrets } from './variables.ts';

interface Chosen extends UserAgent {
  credentials: Credentials;
}

/** Sets each agent up like the user's own, signed in with its own credentials, to start at its prompt. */
export async function withAgents(
  start: Plan,
  source: Source,
  ambient: VariableSource[],
  context: Context,
): Promise<Plan> {
  const { env, request } = context;
  const exported = source.exported.files;
  const yolo = request.yolo ?? start.settings.yolo;
  const chosen = await Promise.all(
    agentsIn(start).map(async (agent): Promise<Chosen> => {
      const userAgent = await readUserAgent(agent, start, { ambient, env, exported });
      const sources = { variables: userAgent.sources, exported, set: source.set, env };
      return { ...userAgent, credentials: chooseCredentials(agent, userAgent.providers, sources) };
    }),
  );
  let plan = chosen.reduce((next, one) => withVariables(withOwn(next, one, yolo), one, chosen), start);
  for (const one of chosen) {
    const { agent, credentials, own } = one;
    const signedIn = await withAccounts(plan, one, credentials.choices, context);
    plan = withModelHosts(signedIn.plan, agent, signedIn.choices);
    plan = withSetUp(plan, agent, { credentials, own, yolo });
    const given = { ...credentials, choices: signedIn.choices, settings: own.settings };
    plan = { ...plan, agentSecrets: [...(plan.agentSecrets ?? []), agentSecrets(plan, agent, given)] };
    plan = withWarnings(
      plan,
      ...describeAddresses(agent, signedIn.choices),
      ...signInWarnings(one, plan, source, env),
      ...lacksHosts(agent, signedIn.choices),
    );
    plan = withLeftOut(plan, ...(await leftOutOf(one, plan)));
  }
  return markSecrets(
    plan,
    chosen.flatMap(({ credentials }) => Object.values(credentials.keys)),
  );
}

/** Another agent in the sandbox would heed a key or base URL that it did not choose, so none such is set. */
function withVariables(plan: Plan, { credentials }: Chosen, all: Chosen[]): Plan {
  const suitsAll = (values: Record<string, string>): Record<string, string> =>
    pickEnv(values, (name) =>
      all.every((other) => !heeds(other, name) || ownVariables(other.credentials)[name] === values[name]),
    );
  return withDefaultEnv(withSecrets(plan, suitsAll(credentials.keys)), suitsAll(credentials.urls));
}

/** An agent of many providers has its keys and addresses pinned in its settings instead. */
function heeds({ agent, providers }: Chosen, name: string): boolean {
  if (agent.signIn.manyProviders) return false;
  return providers.some(({ keyVariables, keyAs, urlVariable }) => [...keyVariables, keyAs, urlVariable].includes(name));
}

function ownVariables({ keys, urls }: Credentials): Record<string, string> {
  return { ...keys, ...urls };
}

export function withSetUp(
  start: Plan,
  agent: Agent,
  { credentials, own, yolo = false }: { credentials: Credentials; own?: Own; yolo?: boolean },
): Plan {
  if (!start.homePlan) return start;
  const settings = own?.settings ?? {};
  const setUp = agent.setUp({
    home: start.home,
    lastingHome: LASTING_HOME,
    trustedDirs: [...new Set([start.dir, start.project.repository?.checkout ?? start.dir, start.project.root])],
    isDistrusted: own?.distrustedIn !== undefined,
    env: start.env,
    own: ownVariables(credentials),
    signedIn: signedInProviders(credentials),
    settings,
    yolo,
    files: Object.keys(credentials.files),
  });
  const { file } = agent.ownSettings;
  const underneath = file in agent.home.settings ? { [file]: settings } : {};
  let plan = withHomePlan(withDefaultEnv(start, setUp.env), {
    settings: { ...start.homePlan.settings, ...(merged(underneath, setUp.settings ?? {}) as Record<string, Tree>) },
    shared: [...start.homePlan.shared, ...credentials.shared],
  });
  for (const [path, content] of Object.entries({ ...credentials.files, ...setUp.files })) {
    if (!credentials.shared.some((other) => other.path === path)) plan = withHomeFile(plan, path, content);
  }
  return plan;
}

function leftOutOf({ agent, user, own }: Chosen, plan: Plan): Promise<string[]> | string[] {
  if (!plan.settings.copy_user_settings) return [];
  const weighed = [...agent.signIn.keyVariables, ...Object.keys(KEYS_BESIDE), 'AWS_PROFILE'];
  const servers = Object.keys(plan.declaredServers ?? {});
  return describeLeftOut(user, own.layers, plan.project.root, [...Object.keys(plan.env), ...weighed], servers);
}

function signInWarnings({ agent, credentials, providers }: Chosen, plan: Plan, source: Source, env: Env): string[] {
  const isAskedFor = plan.agent === agent.name || plan.settings.agents.includes(agent.name);
  const exportsSettings = Object.keys(agent.home.settings).some((path) => path in source.exported.files);
  const takesNone = agent.signIn.keyVariables.length + agent.signIn.signsIn === 0;
  if (!isAskedFor || source.pending || exportsSettings || takesNone) return [];
  const isNamed = source.set !== DEFAULT_SET;
  const login = `\`sandmux login ${agent.name}${isNamed ? ` --credentials ${source.set}` : ''}\``;
  // A cloud account has warnings of its own, and a provider with no key variable needs none.
  const isServed = credentials.choices.some(
    ({ key, usesSignIn, address, provider }) =>
      key ?? (usesSignIn || provider.account !== undefined || (provider.keyVariables.length === 0 && address)),
  );
  if (!isServed && signedInProviders(credentials).length === 0) {
    const [first] = credentials.choices;
    const key =
      providers
        .flatMap(({ keyVariables }) => keyVariables)
        .slice(0, 2)
        .join(' or ') || 'a key';
    const place = `${key} in ${shortenHome(envFiles(env)[0], env)}`;
    const canSignIn = agent.signIn.login.args.length > 0;
    const cure =
      first?.isPair && !agent.entry.base_url
        ? `Its base URL takes only its own key: pass that with -e ${first.provider.keyVariables.at(-1)}=….`
        : canSignIn
          ? `Run ${login}, or put ${place}.`
          : `Put ${place}.`;
    return [`${agent.title} has no credentials. ${cure}`];
  }
  const lacksAgent = isNamed && !listSets(env, agent.signIn.owner).includes(source.set);
  return lacksAgent
    ? [`The set "${source.set}" has no sign-in for ${agent.title}, so your usual key is used. Run ${login}.`]
    : [];
}
