import { join } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import { entryVariables } from '../../agents/entry.ts';
import type { Tree } from '../../agents/home.ts';
import { merged } from '../../agents/tree.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { chooseKey } from '../../credentials/choose-key.ts';
import { NO_CREDENTIALS } from '../../credentials/choose.ts';
import { variableSource } from '../../credentials/env-files.ts';
import { withHomePlan } from '../home-files.ts';
import type { Context, Plan } from '../plan.ts';
import { withModelHosts } from './addresses.ts';
import { withSetUp } from './agents.ts';
import { withHome } from './home.ts';

export interface SignInContext extends Context {
  /** Set by `login`. */
  signingIn?: boolean;
}

/** A sandbox to sign in from: it has no credentials, which the agent would use instead, and its whole home is in RAM. */
export function forSigningIn(start: Plan, agent: Agent, env: Env): Plan {
  const bare = {
    ...start,
    agents: [agent.name],
    env: pickEnv(start.env, (name) => !agent.signIn.keyVariables.includes(name)),
  };
  const housed = withHome(bare, join(start.runDir, 'sign-in/home'), env);
  const given = [variableSource('the profile', { ...entryVariables(agent.entry), ...bare.env })];
  const providers = agent.models.providers({ settings: {}, variable: () => undefined });
  const choices = providers.map((provider) => chooseKey(provider, given));
  const plan = withSetUp(withModelHosts(housed, agent, choices), agent, { credentials: NO_CREDENTIALS });
  const settings = merged(plan.homePlan?.settings ?? {}, agent.signIn.login.settings ?? {});
  return withHomePlan(plan, { settings: settings as Record<string, Tree> });
}
