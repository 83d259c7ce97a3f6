import type { Agent } from '../../agents/agent.ts';
import type { Tree } from '../../agents/home.ts';
import { KEYS_BESIDE } from '../../agents/models.ts';
import { agentOf, agentsIn } from '../../agents/table.ts';
import { merged } from '../../agents/tree.ts';
import { pickEnv } from '../../base/env.ts';
import type { Source } from '../../credentials/cfg.ts';
import { type Credentials, signedInProviders } from '../../credentials/choose.ts';
import type { VariableSource } from '../../credentials/env-files.ts';
import { describeLeftOut } from '../../home/own/left-out.ts';
import { LASTING_HOME } from '../../home/plan.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { agentSecrets } from '../keys/agent-secrets.ts';
import { type Context, type Plan, withLeftOut, withWarnings } from '../plan.ts';
import { withAccount } from './accounts.ts';
import { withModelHosts } from './addresses.ts';
import { chooseFor, type ChosenAgent, type OwnSetUp } from './chosen.ts';
import { readUserAgent, type UserAgent, withOwn } from './own.ts';
import { markSecrets, withDefaultEnv, withSecrets } from './variables.ts';

/** Sets each agent up like the user's own, signed in with its own credentials, to start at its prompt. */
export async function withAgents(
  start: Plan,
  source: Source,
  ambient: VariableSource[],
  context: Context,
): Promise<{ plan: Plan; chosen: ChosenAgent[] }> {
  const given = { ambient, env: context.env, exported: source.exported.files };
  const users = await Promise.all(agentsIn(start).map((agent) => readUserAgent(agent, start, given)));
  const chosen = await Promise.all(users.map((user) => chooseFor(user, start, source, context)));
  const plan = withChosenAgents(start, chosen, context);
  const leftOut = await Promise.all(users.map((user) => leftOutOf(user, plan)));
  return { plan: withLeftOut(plan, ...leftOut.flat()), chosen };
}

/** The half of that which reads nothing of the user's, and so can be done on another machine. */
export function withChosenAgents(start: Plan, chosen: ChosenAgent[], { request }: Context): Plan {
  const yolo = request.yolo ?? start.settings.yolo;
  const all = chosen.flatMap((one) => {
    const agent = agentOf(start, one.name);
    return agent ? { ...one, agent } : [];
  });
  let plan = all.reduce((next, one) => withVariables(withOwn(next, one.agent, one, yolo), one, all), start);
  for (const { agent, credentials, own, accounts, warnings } of all) {
    plan = withModelHosts(accounts.reduce(withAccount, plan), agent, credentials.choices);
    plan = withSetUp(plan, agent, { credentials, own, yolo });
    const secrets = agentSecrets(plan, agent, { ...credentials, settings: own.settings });
    plan = withWarnings({ ...plan, agentSecrets: [...(plan.agentSecrets ?? []), secrets] }, ...warnings);
  }
  return markSecrets(
    plan,
    chosen.flatMap(({ credentials }) => Object.values(credentials.keys)),
  );
}

interface SignedIn {
  agent: Agent;
  credentials: Credentials;
}

/** Another agent in the sandbox would heed a key or base URL that it did not choose, so none such is set. */
function withVariables(plan: Plan, { credentials }: SignedIn, all: SignedIn[]): Plan {
  const suitsAll = (values: Record<string, string>): Record<string, string> =>
    pickEnv(values, (name) =>
      all.every((other) => !heeds(other, name) || ownVariables(other.credentials)[name] === values[name]),
    );
  return withDefaultEnv(withSecrets(plan, suitsAll(credentials.keys)), suitsAll(credentials.urls));
}

/** An agent of many providers has its keys and addresses pinned in its settings instead. */
function heeds({ agent, credentials }: SignedIn, name: string): boolean {
  if (agent.signIn.manyProviders) return false;
  return credentials.choices.some(({ provider: { keyVariables, keyAs, urlVariable } }) =>
    [...keyVariables, keyAs, urlVariable].includes(name),
  );
}

function ownVariables({ keys, urls }: Credentials): Record<string, string> {
  return { ...keys, ...urls };
}

export function withSetUp(
  start: Plan,
  agent: Agent,
  { credentials, own, yolo = false }: { credentials: Credentials; own?: OwnSetUp; yolo?: boolean },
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

function leftOutOf({ agent, user, own }: UserAgent, plan: Plan): Promise<string[]> | string[] {
  if (!plan.settings.copy_user_settings) return [];
  const weighed = [...agent.signIn.keyVariables, ...Object.keys(KEYS_BESIDE), 'AWS_PROFILE'];
  const servers = Object.keys(plan.declaredServers ?? {});
  return describeLeftOut(user, own.layers, plan.project.root, [...Object.keys(plan.env), ...weighed], servers);
}
