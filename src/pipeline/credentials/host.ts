import { placesOf } from '../../agents/from-entry/home.ts';
import { hasOwnProvider } from '../../agents/from-entry/models.ts';
import { KEYS_BESIDE } from '../../agents/models.ts';
import { agentOf, findAgent } from '../../agents/table.ts';
import { fillEnv } from '../../agents/templates.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { chooseKey } from '../../credentials/choose-key.ts';
import { variablesOf } from '../../credentials/choose.ts';
import type { VariableSource } from '../../credentials/env-files.ts';
import { DEFAULT_SET } from '../../credentials/sets.ts';
import { type Plan, withWarnings } from '../plan.ts';
import { describeAddresses } from './addresses.ts';
import { plainVariables, readUserAgent, type UserAgent } from './own.ts';
import { withDefaultEnv, withSecrets } from './variables.ts';

/** On the host an agent has its own settings and the whole environment, so only what `.env` holds can be missing. */
export async function withHostKeys(plan: Plan, ambient: VariableSource[], env: Env): Promise<Plan> {
  const agent = agentOf(plan);
  if (!agent) return plan;
  const userAgent = await readUserAgent(agent, plan, { ambient, env });
  refuseOtherAddress(userAgent);
  const choices = userAgent.providers.map((provider) => chooseKey(provider, userAgent.sources));
  const { keys, urls } = variablesOf(choices, userAgent.sources);
  // Where the address or its own key is not the environment's, the environment's must not be mixed in.
  const displaced = choices.flatMap(({ provider: { urlVariable = '' }, address, isPair, key }) => {
    const isMixed = address?.url !== (env[urlVariable] || undefined) || (isPair && key?.value !== env[key?.name ?? '']);
    return urlVariable && isMixed ? [urlVariable, ...(KEYS_BESIDE[urlVariable] ?? [])].filter((name) => env[name]) : [];
  });
  const blanks = Object.fromEntries([...displaced, ...usualVariables(userAgent, env)].map((name) => [name, '']));
  const missing = pickEnv(plainVariables(userAgent), (name) => !env[name]);
  const ofEntry = fillEnv(agent.entry.env, placesOf(agent.entry, { ...plan, env: urls }));
  const { credentials } = plan.settings;
  return withWarnings(
    withDefaultEnv(withSecrets(plan, keys), { ...missing, ...ofEntry, ...blanks, ...urls }),
    ...describeAddresses(agent, choices),
    ...(agent.entry.files ? [`agents.${agent.name}.files is not applied on the host`] : []),
    ...(credentials === DEFAULT_SET ? [] : [`On the host the agent uses its own sign-in, not "${credentials}".`]),
  );
}

/** The user's variables for a built-in agent's usual provider, where its entry names another. */
function usualVariables({ agent }: UserAgent, env: Env): string[] {
  const usual = findAgent(agent.base);
  if (!usual || !hasOwnProvider(agent.entry, usual.entry)) return [];
  const providers = usual.models.providers({ settings: {}, variable: (name) => env[name] });
  return Object.keys(env).filter(
    (name) => usual.signIn.keyVariables.includes(name) || providers.some(({ variables }) => variables?.test(name)),
  );
}

/** An agent's own settings win over variables, so the entry's key would go to the address in them. */
function refuseOtherAddress({ agent: { name, entry }, own }: UserAgent): void {
  const { base_url: url, base_url_variable: variable = '' } = entry;
  const source = own.sources.settings.find((one) => one.get(variable));
  if (!url || !source || source.get(variable) === url) return;
  throw new UsageError(
    `on the host ${name} would use the base URL in ${source.title}, in place of agents.${name}.base_url`,
    'Start it in a sandbox, or take the address out of that file.',
  );
}
