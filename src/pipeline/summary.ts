import { looksSecret } from '../base/secrets.ts';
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
    ...{ limits, warnings, leftOut: plan.leftOut },
  };
}
