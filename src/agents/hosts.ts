export interface AgentHosts {
  model: string[];
  signIn: string[];
  /** Telemetry and update checks, which are refused at once and never asked about. */
  quiet: string[];
  baseUrlVariables: string[];
  /** For an agent of many providers: each one's key variables and hosts, by the id in its credential file. */
  providers?: Record<string, { variables: string[]; hosts: string[] }>;
}

/**
 * The hosts without which an agent cannot run. Of many providers, those count that it has a key or a sign-in for. With
 * none, all do, so that it can sign in to any.
 */
export function requiredHosts(hosts: AgentHosts, env: Record<string, string>, signedIn: string[] = []): string[] {
  const providers = Object.entries(hosts.providers ?? {});
  const usable = providers.filter(
    ([id, { variables }]) => signedIn.includes(id) || variables.some((name) => env[name]),
  );
  const chosen = usable.length > 0 ? usable : providers;
  return [...hosts.model, ...hosts.signIn, ...chosen.flatMap(([, provider]) => provider.hosts)];
}
