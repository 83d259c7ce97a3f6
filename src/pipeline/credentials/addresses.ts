import type { Agent } from '../../agents/agent.ts';
import type { KeyChoice } from '../../credentials/choose-key.ts';
import { fileContent } from '../../credentials/files.ts';
import { withHomePlan } from '../home-files.ts';
import type { Plan } from '../plan.ts';

/**
 * Lets the agent reach its providers. Of many, those count that it has a key, a sign-in or an address for. With none,
 * all do, so that it can sign in to any.
 */
export function withModelHosts(plan: Plan, agent: Agent, choices: KeyChoice[]): Plan {
  if (!plan.homePlan) return plan;
  const usable = choices.filter(({ from, address }) => from ?? address);
  const hosts = (usable.length > 0 ? usable : choices)
    .flatMap(({ provider }) => provider.hosts ?? [])
    .flatMap((host) => expandHost(host, plan.env));
  const urls = choices.flatMap(({ address }) => (address && !address.source?.isUntrusted ? [address.url] : []));
  return withHomePlan(plan, {
    hosts: [...new Set([...plan.homePlan.hosts, ...agent.hosts.model, ...agent.hosts.signIn, ...hosts])],
    baseUrls: [...new Set([...plan.homePlan.baseUrls, ...urls, ...exportedUrls(agent, plan)])],
  });
}

/** Says where a key goes wherever the user did not put it beside that address. */
export function describeAddresses({ title }: Agent, choices: KeyChoice[]): string[] {
  return choices.flatMap(({ address, passedOver, isPair, from, key }) => {
    const what = `${key?.name ?? 'the credentials'} from ${from}`;
    if (passedOver) {
      return [
        `${title} does not use ${hostOf(passedOver.url)}, which has a key of its own, because you named ${what}.`,
      ];
    }
    if (!address || isPair || !from) return [];
    const setIn = address.source?.title ?? 'its settings';
    return [`${title} sends ${what} to ${hostOf(address.url)}, which is set in ${setIn} with no key of its own.`];
  });
}

/** A hidden key is put into requests only for the hosts that it is meant for. */
export function lacksHosts({ name, title, hosts }: Agent, choices: KeyChoice[]): string[] {
  return choices
    .filter(({ key, address, provider }) => key && !address && !provider.hosts?.length && hosts.model.length === 0)
    .map(({ key }) => `${title} has no host to send ${key?.name} to. Name one in agents.${name}.model_hosts.`);
}

export function expandHost(host: string, env: Record<string, string>): string[] {
  const [placeholder, name, isPrefix] = /\{(\w+)(\*)?\}/.exec(host) ?? [];
  if (!placeholder || !name) return [host.toLowerCase()];
  return Object.entries(env)
    .filter(([variable]) => (isPrefix ? variable.startsWith(name) : variable === name))
    .map(([, value]) => host.replace(placeholder, () => value).toLowerCase());
}

/** A settings file from `cfg` is the host's too, and often names a gateway. */
function exportedUrls(agent: Agent, plan: Plan): string[] {
  return Object.keys(agent.home.settings).flatMap((path) => {
    const file = plan.homePlan?.files[path];
    const text = file ? fileContent(file).toString() : '';
    return [...text.matchAll(/base_?url"?\s*[:=]\s*["'](https?:[^"']+)/gi)].map(([, url = '']) => url);
  });
}

/** The rest of a URL may hold a secret. */
function hostOf(url: string): string {
  return (URL.canParse(url) && new URL(url).host) || 'a base URL';
}
