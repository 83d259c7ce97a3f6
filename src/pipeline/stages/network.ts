import { agentsIn } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { isLocalAddress } from '../../network/address.ts';
import { resolveHostSets } from '../../network/host-sets.ts';
import { isLoopback, isStandardPort, type Target, urlTarget } from '../../network/host.ts';
import { chooseProxyPort, helperMounts, proxyVariables } from '../../network/inside.ts';
import { unusableProxyVariables } from '../../network/parent-proxy.ts';
import { matchHost, normalizePattern } from '../../network/policy.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { type HostSetName, isHostSet } from '../../tools/host-sets.ts';
import { type Context, type Plan, type Stage, withEnv, withMounts, withWarnings } from '../plan.ts';

/** Decides what the sandbox may reach, and points its programs at the proxy that enforces it. */
export const planNetwork: Stage = (plan, context) => {
  if (!isSandboxed(plan)) return withOpenNetwork(plan, context);
  const { network, denied_domains } = plan.settings;
  if (network !== 'open') return withProxy(plan, context);
  const unenforced = denied_domains.length > 0 ? ['denied_domains is not enforced, because the network is open'] : [];
  return withWarnings(withOpenNetwork(plan, context), ...unenforced);
};

function withOpenNetwork(plan: Plan, { env, request }: Context): Plan {
  const none = { allowedDomains: [], allowedPorts: [], bridgedPorts: [] };
  // They are on this machine's loopback already, which is enough unless it is a site.
  const publishedPorts = env.SANDMUX_SITE_DIR ? [...new Set(request.publish)] : [];
  return { ...plan, network: { mode: 'open', ...none, publishedPorts } };
}

function withProxy(plan: Plan, { env, request }: Context): Plan {
  const { settings } = plan;
  const usesLists = settings.network !== 'denied';
  const listed = usesLists ? settings.allowed_domains : [];
  const hostSets = resolveHostSets(env, plan.tools?.registries ?? {}, [...listed, ...settings.denied_domains]);
  // On the list, a registry's loopback address would open the host's other ports too, so it gets only its own.
  const isLocal = (target: Target): boolean => isLocalAddress(target.host) || isLoopback(target);
  const allowedDomains = readPatterns(listed, 'allowed_domains', (name) => hostSets[name].filter((to) => !isLocal(to)));
  const deniedDomains = readPatterns(settings.denied_domains, 'denied_domains', (name) => hostSets[name]);
  const denied = ({ host }: Target): boolean => matchHost(new Set(deniedDomains), host) !== undefined;

  const models = agentTargets(plan);
  const registries = listed.filter(isHostSet).flatMap((name) => hostSets[name]);
  const lent = plan.broker?.grants.flatMap(({ agent, hosts }) => (agent ? [] : hosts)) ?? [];
  const implied = [
    ...models,
    ...lent,
    ...(plan.mcp?.servers.flatMap((server) => ('url' in server && urlTarget(server.url)) || []) ?? []),
    ...registries.filter((target) => isLocal(target) || !isStandardPort(target.port)),
  ];
  const impliedPorts = implied.filter((target) => isLoopback(target) && !denied(target)).map(({ port }) => port);
  const hostPorts = [...new Set([...settings.host_ports, ...impliedPorts])];
  const publishedPorts = [...new Set(request.publish)];
  refuseOverlap(hostPorts, publishedPorts);

  const port = chooseProxyPort([...hostPorts, ...publishedPorts]);
  const network = {
    mode: settings.network,
    allowedDomains,
    allowedPorts: usesLists ? [...new Set(settings.allowed_ports)] : [],
    bridgedPorts: [port, ...hostPorts],
    publishedPorts,
    proxy: {
      port,
      deniedDomains,
      endpoints: implied.filter((target) => !isLoopback(target)),
      quietDomains: agentsIn(plan).flatMap(({ hosts }) => hosts.quiet),
      hostSets,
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

function readPatterns(entries: string[], key: string, members: (set: HostSetName) => Target[]): string[] {
  const patterns = entries.flatMap((entry) => {
    const pattern = isHostSet(entry) ? members(entry).map(({ host }) => host) : normalizePattern(entry);
    if (pattern) return pattern;
    throw new UsageError(
      `${key} holds ${JSON.stringify(entry)}`,
      'Write host, *.host, an IP address or a set such as @npm.',
    );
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
