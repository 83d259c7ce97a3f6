import type { Agent } from '../agents/agent.ts';
import { entryVariables } from '../agents/entry.ts';
import { agentsOf, findAgent } from '../agents/table.ts';
import type { Config } from './config.ts';
import { inWords } from './suggest.ts';

/** Which keys a project's file has each agent send to which hosts. A variant of a changed agent is changed too. */
export function describeKeyRoutes(without: Config, withProject: Config): string[] {
  return agentsOf(withProject).flatMap((agent) => {
    const earlier = findAgent(agent.name, without.agents);
    const before = earlier ? routesOf(earlier) : [];
    return routesOf(agent)
      .filter(({ keys, hosts }) => !before.some((route) => route.keys === keys && route.hosts === hosts))
      .map(({ keys, hosts }) => {
        const was = before.find((route) => route.keys === keys)?.hosts;
        return `${agent.name} sends your ${keys} to ${hosts}${was ? ` (was ${was})` : ''}`;
      });
  });
}

function routesOf({ entry, models, hosts: own, signIn }: Agent): { keys: string; hosts: string }[] {
  const variables = entryVariables(entry);
  return models.providers({ settings: {}, variable: (name) => variables[name] }).flatMap((provider) => {
    const signsIn = provider.usesSignIn === true && signIn.signsIn > 0;
    const keys = [
      ...provider.keyVariables,
      ...(signsIn ? ['saved sign-in'] : []),
      ...(provider.account ? [`${provider.account} account`] : []),
    ];
    const url = provider.url ?? variables[provider.urlVariable ?? ''];
    const hosts = new Set([
      ...(url ? [URL.canParse(url) ? new URL(url).host : url] : (provider.hosts ?? own.model)),
      ...(signsIn && !signIn.manyProviders ? own.model : []),
      ...(signsIn ? (signIn.tokenUrls ?? []).map((address) => address.replace(/\/.*/, '')) : []),
    ]);
    return keys.length > 0 && hosts.size > 0 ? [{ keys: inWords(keys, 'or'), hosts: [...hosts].join(', ') }] : [];
  });
}
