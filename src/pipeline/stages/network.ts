import { agents } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { OWN_HOSTS } from '../../guest/proxy-names.ts';
import { isLocalAddress } from '../../network/address.ts';
import { isStandardPort, type Target, urlTarget } from '../../network/host.ts';
import { chooseProxyPort, helperMounts, proxyVariables } from '../../network/inside.ts';
import { npmRegistry, type Registry } from '../../network/npm-registry.ts';
import { unusableProxyVariables } from '../../network/parent-proxy.ts';
import { matchHost, normalizePattern } from '../../network/patterns.ts';
import { type Context, isSandboxed, type Plan, type Stage, withEnv, withMounts, withWarnings } from '../plan.ts';

const NPM = '@npm';

/** Decides what the sandbox may reach, and points its programs at the proxy that enforces it. */
export const planNetwork: Stage = (plan, context) => {
  if (!isSandboxed(plan)) return withOpenNetwork(plan);
  const { network, allowed_domains, denied_domains } = plan.settings;
  const registry = [...allowed_domains, ...denied_domains].includes(NPM) ? npmRegistry(context.env) : undefined;
  const pointed = registry && allowed_domains.includes(NPM) ? withRegistry(plan, registry) : plan;
  if (network !== 'open') return withProxy(pointed, context, registry);
  const unenforced = denied_domains.length > 0 ? ['denied_domains is not enforced, because the network is open'] : [];
  return withWarnings(withOpenNetwork(pointed), ...unenforced);
};

function withOpenNetwork(plan: Plan): Plan {
  const none = { allowedDomains: [], allowedPorts: [], bridgedPorts: [], publishedPorts: [] };
  return { ...plan, network: { mode: 'open', ...none } };
}

/** The sandbox has a home of its own, so its npm would not find the user's registry. A value of the user's stays. */
function withRegistry(plan: Plan, { url }: Registry): Plan {
  const isSet = Object.keys(plan.env).some((name) => name.toLowerCase() === 'npm_config_registry');
  return isSet ? plan : withEnv(plan, { npm_config_registry: url });
}

function withProxy(plan: Plan, { env, request }: Context, registry: Registry | undefined): Plan {
  const { settings } = plan;
  const restricted = settings.network === 'restricted';
  // On the list, a registry's loopback address would open the host's other ports too, so it gets only its own.
  const isLocalRegistry = registry !== undefined && isLocalAddress(registry.target.host);
  const listed = settings.allowed_domains.filter((entry) => entry !== NPM || !isLocalRegistry);
  const allowedDomains = restricted ? readPatterns(listed, 'allowed_domains', registry) : [];
  const deniedDomains = readPatterns(settings.denied_domains, 'denied_domains', registry);
  const denied = ({ host }: Target): boolean => matchHost(new Set(deniedDomains), host) !== undefined;

  const models = agentTargets(plan);
  const packages = registry && restricted && settings.allowed_domains.includes(NPM) ? [registry.target] : [];
  const implied = [
    ...models,
    ...packages.filter((target) => isLocalRegistry || isLoopback(target) || !isStandardPort(target.port)),
  ];
  const impliedPorts = implied.filter((target) => isLoopback(target) && !denied(target)).map(({ port }) => port);
  const hostPorts = [...new Set([...settings.host_ports, ...impliedPorts])];
  const publishedPorts = [...new Set(request.publish)];
  refuseOverlap(hostPorts, publishedPorts);

  const port = chooseProxyPort([...hostPorts, ...publishedPorts]);
  const network = {
    mode: settings.network,
    allowedDomains,
    allowedPorts: restricted ? [...new Set(settings.allowed_ports)] : [],
    bridgedPorts: [port, ...hostPorts],
    publishedPorts,
    proxy: {
      port,
      deniedDomains,
      endpoints: implied.filter((target) => !isLoopback(target)),
      quietDomains: plan.agents.flatMap((name) => agents[name].hosts.quiet),
    },
  };
  return withWarnings(
    withMounts(withEnv({ ...plan, network }, proxyVariables(port, plan.env)), ...helperMounts()),
    ...models.filter(denied).map(({ host }) => `denied_domains blocks ${host}, which the agent may need to work`),
    ...unusableProxyVariables(env).map((name) => `${name} is not an http or https proxy, so it is not used`),
  );
}

/** The model and sign-in hosts of the agents that are set up, and their base URLs. */
function agentTargets({ homePlan }: Plan): Target[] {
  const hosts = homePlan?.hosts.map((host) => ({ host, port: 443 })) ?? [];
  return [...hosts, ...(homePlan?.baseUrls.flatMap((url) => urlTarget(url) ?? []) ?? [])];
}

/** Programs connect to these without the proxy, so they are reached as ports of the host. */
function isLoopback({ host }: Target): boolean {
  return OWN_HOSTS.includes(host);
}

function readPatterns(entries: string[], key: string, registry: Registry | undefined): string[] {
  const patterns = entries.map((entry) => {
    const pattern = entry === NPM ? registry?.target.host : normalizePattern(entry);
    if (pattern) return pattern;
    throw new UsageError(`${key} holds ${JSON.stringify(entry)}`, 'Write host, *.host, an IP address or @npm.');
  });
  return [...new Set(patterns)];
}

function refuseOverlap(hostPorts: number[], publishedPorts: number[]): void {
  const both = publishedPorts.find((port) => hostPorts.includes(port));
  if (both === undefined) return;
  throw new UsageError(
    `port ${both} cannot be published, because inside the sandbox it leads to the host's own port ${both}`,
    'Have the server inside listen on another port, or take this one out of host_ports.',
  );
}
