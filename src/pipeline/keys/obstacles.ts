import type { Env } from '../../base/env.ts';
import { unusableProxyVariables } from '../../network/parent-proxy.ts';
import { isSandboxed, TRAITS } from '../../runtimes/traits.ts';
import type { Plan } from '../plan.ts';
import { passedNames } from './conceal.ts';

/** Why this launch's requests cannot be made to pass through the broker. It completes "because …". */
export function brokerObstacle(plan: Plan, env: Env): string | undefined {
  if (!isSandboxed(plan)) return 'it runs on the host';
  if (plan.settings.network !== 'open') return undefined;
  const proxy = passedNames(plan).find((name) => /^(https?|all|no)_proxy$/i.test(name));
  if (proxy) return `\`env\` passes ${proxy} into an open network; sandmux would use your shell's proxy by itself`;
  const hasOnlyOther = !env.HTTPS_PROXY && !env.https_proxy && (env.ALL_PROXY || env.all_proxy);
  const unusable = hasOnlyOther ? 'ALL_PROXY' : unusableProxyVariables(env)[0];
  if (unusable) return `sandmux cannot use the proxy in ${unusable}`;
  const isInVirtualMachine = !TRAITS[plan.runtime].hasHostPrograms && process.platform !== 'linux';
  return isInVirtualMachine ? "an open network is that of the engine's virtual machine" : undefined;
}
