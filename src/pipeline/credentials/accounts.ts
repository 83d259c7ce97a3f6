import { parseJson } from '../../base/stored.ts';
import type { KeyChoice } from '../../credentials/choose-key.ts';
import type { Account } from '../../credentials/cloud-accounts.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { type Context, type Plan, withEnv, withWarnings } from '../plan.ts';
import { secretsIn, type UserAgent } from './own.ts';
import { withSecrets } from './variables.ts';

/** Finds the cloud account of each provider that has no key, and returns the choices with where theirs is from. */
export async function findAccounts(
  { home }: Plan,
  { user, sources }: UserAgent,
  choices: KeyChoice[],
  { env, awsKeys }: Context,
): Promise<{ accounts: Account[]; choices: KeyChoice[] }> {
  const accounts: Account[] = [];
  const completed: KeyChoice[] = [];
  for (const choice of choices) {
    if (!choice.provider.account) {
      completed.push(choice);
      continue;
    }
    const { findAccount } = await import('../../credentials/cloud-accounts.ts');
    const account = findAccount(choice.provider, {
      ...{ sources, env, home, writablePlaces: user.places, awsKeys },
      hasKey: choice.isPair || choice.from !== undefined,
    });
    accounts.push(account);
    completed.push({ ...choice, from: choice.from ?? account.from });
  }
  return { accounts, choices: completed };
}

export function withAccount(start: Plan, account: Account): Plan {
  const { keys = {}, variables, files = {}, hosts = [], warning, awsExports } = account;
  if (!start.homePlan) return start;
  let plan = withHomePlan(withSecrets(withEnv(start, variables), keys), {
    hosts: [...start.homePlan.hosts, ...hosts],
    secrets: [...start.homePlan.secrets, ...Object.values(files).flatMap((text) => secretsIn(parseJson(text)))],
  });
  if (awsExports) plan = { ...plan, awsExports: { ...plan.awsExports, ...awsExports } };
  for (const [path, text] of Object.entries(files)) plan = withHomeFile(plan, path, text);
  return warning && !plan.warnings.includes(warning) ? withWarnings(plan, warning) : plan;
}
