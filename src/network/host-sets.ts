import type { Env } from '../base/env.ts';
import { HOST_SET_NAMES, HOST_SETS, type HostSetName } from '../tools/host-sets.ts';
import { tools } from '../tools/table.ts';
import { type Target, urlTarget } from './host.ts';

export type HostSets = Record<HostSetName, Target[]>;

/**
 * What each set stands for: its usual hosts, and the registries in the user's own settings. A registry that is no URL
 * is an error only for the sets that are `listed`.
 */
export function resolveHostSets(
  env: Env,
  registries: Partial<Record<HostSetName, string[]>>,
  listed: string[],
): HostSets {
  const mainRegistries = (name: HostSetName): string[] => {
    try {
      return Object.values(tools).flatMap(
        ({ settings }) => (settings?.hostSet === name && settings.mainRegistry?.(env)) || [],
      );
    } catch (error) {
      if (listed.includes(name)) throw error;
      return [];
    }
  };
  const targets = (name: HostSetName): Target[] => [
    ...HOST_SETS[name].map((host: string) => ({ host, port: 443 })),
    ...[...mainRegistries(name), ...(registries[name] ?? [])]
      .flatMap((url) => urlTarget(url) ?? [])
      // Maven's settings block a repository by sending it here.
      .filter(({ host }) => host !== '0.0.0.0'),
  ];
  return Object.fromEntries(HOST_SET_NAMES.map((name) => [name, targets(name)])) as HostSets;
}

/** The set of several hosts that this one belongs to. */
export function setOf(sets: HostSets, host: string): HostSetName | undefined {
  const holds = (name: HostSetName, test: (other: string) => boolean): boolean =>
    sets[name].some((target) => test(target.host));
  return HOST_SET_NAMES.find(
    (name) => holds(name, (other) => other === host) && holds(name, (other) => other !== host),
  );
}
