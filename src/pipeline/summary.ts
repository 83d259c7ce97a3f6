import { looksSecret } from '../base/secrets.ts';
import { holdsPlaceholder } from '../credentials/placeholders.ts';
import { tokensOf } from '../credentials/token-file.ts';
import { formatDestination, type Grant, providerAt } from '../network/broker/grants.ts';
import type { PlannedServer } from './mcp/plan.ts';
import type { Plan } from './plan.ts';

const MASK = '********';

/** The form that `plan --json` prints. Its names are fixed. */
export interface PlanSummary extends Pick<
  Plan,
  'agent' | 'profile' | 'runtime' | 'image' | 'argv' | 'instruction' | 'env' | 'mounts' | 'limits'
> {
  /** Why `auto` took that runtime, else `null`. */
  runtimeReason: string | null;
  dir: string;
  hidden: string[];
  /** Whether the sandbox may write the clipboard. */
  clipboard: boolean;
  network: Pick<Plan['network'], 'mode' | 'allowedDomains' | 'allowedPorts'> & { hostPorts: number[] };
  /** The secrets for which the sandbox gets a placeholder, and where the real ones may go. */
  hiddenKeys: { name: string; hosts: string[]; requests: string[] | null }[];
  /** The MCP servers that the agent gets. */
  mcp: Pick<PlannedServer, 'name' | 'place'>[];
  warnings: string[];
  leftOut: string[];
}

/** What can be shown of a plan: no secret is in it. */
export function summarise(plan: Plan): PlanSummary {
  const { agent, profile, runtime, image, dir, argv, instruction, mounts, hidden, limits, warnings } = plan;
  const { mode, allowedDomains, allowedPorts } = plan.network;
  const isSecret = (name: string, value: string): boolean =>
    plan.secretNames.includes(name) || looksSecret(name, value);
  const env = Object.entries(plan.env).map(([name, value]) => [name, isSecret(name, value) ? MASK : value] as const);
  return {
    ...{ agent, profile, runtime, runtimeReason: plan.runtimeReason ?? null, image, dir, argv, instruction },
    env: Object.fromEntries(env),
    ...{ mounts, hidden, clipboard: plan.settings.clipboard },
    network: { mode, allowedDomains, allowedPorts, hostPorts: plan.settings.host_ports },
    hiddenKeys: hiddenKeys(plan),
    mcp: plan.mcp?.servers.map(({ name, place }) => ({ name, place })) ?? [],
    ...{ limits, warnings, leftOut: plan.leftOut },
  };
}

function hiddenKeys({ broker }: Plan): PlanSummary['hiddenKeys'] {
  const signIns = (broker?.signIns ?? []).flatMap((signIn): Grant[] => {
    const tokens = tokensOf({ name: signIn.path, text: signIn.text ?? '' }).filter(
      ({ value }) => !holdsPlaceholder(value),
    );
    const hosts = tokens.flatMap(({ path }) => providerAt(signIn, path)?.hosts ?? []);
    return hosts.length > 0 ? [{ name: `~/${signIn.path}`, hosts }] : [];
  });
  return [...(broker?.grants ?? []), ...signIns].map(({ name, hosts, requests = null }) => ({
    ...{ name, hosts: [...new Set(hosts.map(formatDestination))], requests },
  }));
}
