import { lookUp } from '../../credentials/env-files.ts';
import { placeholderFor } from '../../credentials/placeholders.ts';
import { type BrokerPlan, formatDestination, readDestination } from '../../network/broker/grants.ts';
import { tools } from '../../tools/table.ts';
import { usersVariables } from '../credentials/users-part.ts';
import { withSecrets } from '../credentials/variables.ts';
import { type Context, type Plan, withEnv, withLeftOut, withWarnings } from '../plan.ts';
import { passedNames } from './conceal.ts';

/** Lends each token of `secrets`: the sandbox gets a placeholder in the variable of that name. */
export async function lendSecrets(
  start: Plan,
  salt: string,
  context: Context,
  obstacle: string | undefined,
): Promise<{ plan: Plan; grants: BrokerPlan['grants'] }> {
  const secrets = Object.entries(start.settings.secrets);
  const grants: BrokerPlan['grants'] = [];
  if (secrets.length === 0) return { plan: start, grants };
  const { sources } = await usersVariables(context);
  let plan = start;
  for (const [name, { hosts: entries, requests }] of secrets) {
    const value = lookUp(sources, name);
    const hosts = entries.flatMap(readDestination);
    if (passedNames(plan).includes(name)) {
      plan = withWarnings(
        plan,
        `${name} is passed by \`env\` or -e, so the session gets its real value and no rule applies.`,
      );
    } else if (!value) {
      plan = withWarnings(plan, `${name} is not set here, so the session does not get it`);
    } else if (obstacle) {
      plan = withWarnings(
        withSecrets(plan, { [name]: value }),
        `The session gets the real ${name}, with no rules, because ${obstacle}.`,
      );
    } else if (plan.settings.network === 'denied') {
      plan = withLeftOut(plan, `${name} is not lent, because the profile has network = "denied".`);
    } else {
      grants.push({ name, value, hosts, requests });
      plan = withSecrets(withEnv(plan, { [name]: placeholderFor(value, salt) }), { [name]: '' });
      for (const tool of Object.values(tools))
        plan = withEnv(plan, tool.lend?.(name, hosts.map(formatDestination), plan.env));
    }
  }
  return { plan, grants };
}
