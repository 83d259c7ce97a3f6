import { placesOf } from '../../agents/from-entry/home.ts';
import { KEYS_BESIDE } from '../../agents/models.ts';
import { shippedEntry } from '../../agents/shipped.ts';
import { agentOf } from '../../agents/table.ts';
import { fillEnv } from '../../agents/templates.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { chooseKey } from '../../credentials/choose-key.ts';
import { variablesOf } from '../../credentials/choose.ts';
import type { VariableSource } from '../../credentials/env-files.ts';
import { DEFAULT_SET } from '../../credentials/sets.ts';
import { type Plan, withWarnings } from '../plan.ts';
import { describeAddresses } from './addresses.ts';
import { plainVariables, readUserAgent } from './own.ts';
import { withDefaultEnv, withSecrets } from './variables.ts';

/** On the host an agent has its own settings and the whole environment, so only what `.env` holds can be missing. */
export async function withHostKeys(plan: Plan, ambient: VariableSource[], env: Env): Promise<Plan> {
  const agent = agentOf(plan);
  if (!agent) return plan;
  const userAgent = await readUserAgent(agent, plan, { ambient, env });
  const choices = userAgent.providers.map((provider) => chooseKey(provider, userAgent.sources));
  const { keys, urls } = variablesOf(choices, userAgent.sources);
  // Where the address or its own key is not the environment's, the environment's must not be mixed in.
  const displaced = choices.flatMap(({ provider: { urlVariable = '' }, address, isPair, key }) => {
    const isMixed = address?.url !== (env[urlVariable] || undefined) || (isPair && key?.value !== env[key?.name ?? '']);
    return urlVariable && isMixed ? [urlVariable, ...(KEYS_BESIDE[urlVariable] ?? [])].filter((name) => env[name]) : [];
  });
  // A key that is handed over under another name must be the only one that the agent finds.
  const renamed = choices.some(({ provider }) => provider.keyAs) ? (shippedEntry(agent.base).key_variables ?? []) : [];
  const blanks = Object.fromEntries([...displaced, ...renamed.filter((name) => env[name])].map((name) => [name, '']));
  const missing = pickEnv(plainVariables(userAgent), (name) => !env[name]);
  const ofEntry = fillEnv(agent.entry.env, placesOf(agent.entry, { ...plan, env: urls }));
  const { credentials } = plan.settings;
  return withWarnings(
    withDefaultEnv(withSecrets(plan, keys), { ...missing, ...ofEntry, ...blanks, ...urls }),
    ...describeAddresses(agent, choices),
    ...(credentials === DEFAULT_SET ? [] : [`On the host the agent uses its own sign-in, not "${credentials}".`]),
  );
}
