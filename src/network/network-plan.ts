import type { HostSets } from './host-sets.ts';
import type { Target } from './host.ts';

/** What the supervisor's proxy allows. Hosts and patterns are normalised. */
export interface NetworkPlan {
  /** Reachable on 80, 443 and `allowedPorts`. Empty under `open` and `denied`. */
  allowedDomains: string[];
  allowedPorts: number[];
  /** Absent where there is no proxy: under `open`, and on the host. */
  proxy?: ProxyPlan;
}

export interface ProxyPlan {
  /** Where the proxy appears on the sandbox's loopback. Every other bridged port is a port of the host's. */
  port: number;
  deniedDomains: string[];
  /** Reachable on that one port: the agents' model and sign-in hosts, and a registry with a port of its own. */
  endpoints: Target[];
  /** The agents' telemetry and update hosts. Unless they are allowed, they are refused without asking. */
  quietDomains: string[];
  /** For a set that the user allows or denies while it runs. */
  hostSets: HostSets;
}
