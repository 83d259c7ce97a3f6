import { agentsOf } from '../../agents/table.ts';
import { pickEnv } from '../../base/env.ts';
import { withEnv, type Plan } from '../plan.ts';

/** The names that `env` or `-e` passes on and the environment does not have, which a `.env` file may. */
export function unsetPassedNames(plan: Plan): string[] {
  return plan.settings.env.filter((entry) => !entry.includes('=') && !(entry in plan.env));
}

/** Adds variables that the plan does not set already. */
export function withDefaultEnv(plan: Plan, env: Record<string, string> = {}): Plan {
  return withEnv(
    plan,
    pickEnv(env, (name) => !(name in plan.env)),
  );
}

export function withSecrets(plan: Plan, env: Record<string, string>): Plan {
  return { ...withDefaultEnv(plan, env), secretNames: [...new Set([...plan.secretNames, ...Object.keys(env)])] };
}

/** Marks every agent's key, however it got in, and every value that holds a key or a URL with a password. */
export function markSecrets(plan: Plan, keys: string[] = []): Plan {
  const names = agentsOf({ agents: plan.agentSettings }).flatMap((agent) => agent.signIn.keyVariables);
  const holdsSecret = (value = ''): boolean => /:\/\/[^/\s]*@/.test(value) || keys.some((key) => value.includes(key));
  return withSecrets(
    plan,
    pickEnv(plan.env, (name) => names.includes(name) || holdsSecret(plan.env[name])),
  );
}
