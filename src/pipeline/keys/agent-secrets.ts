import type { Agent } from '../../agents/agent.ts';
import type { Tree } from '../../agents/home.ts';
import { mapTexts, textAt } from '../../agents/tree.ts';
import { looksSecret } from '../../base/secrets.ts';
import type { KeyChoice } from '../../credentials/choose-key.ts';
import { fileContent, type HomeFile } from '../../credentials/files.ts';
import { type BrokerPlan, type Destination, formatDestination, urlDestination } from '../../network/broker/grants.ts';
import { isLoopback } from '../../network/host.ts';
import { expandHost } from '../credentials/addresses.ts';
import type { AgentSecrets, Plan } from '../plan.ts';

interface Given {
  choices: KeyChoice[];
  keys: Record<string, string>;
  files: Record<string, HomeFile>;
  /** What comes along of the user's own settings. */
  settings: Tree;
}

const HEADER_LINE = /([\w-]+)\s*:\s*([^,\n]+)/g;
const SCHEME = /^(Bearer|Token) +/i;
const URL_NAMES = ['base_url', 'api_base', 'baseURL', 'options.baseURL'];

export function agentSecrets(plan: Plan, agent: Agent, given: Given): AgentSecrets {
  const isDistrusted = ({ address }: KeyChoice): boolean =>
    address?.source?.isUntrusted === true && !urlDestination(address.url).every((place) => isListed(plan, place));
  const usualHosts = ({ provider }: KeyChoice): Destination[] => {
    const own = (provider.hosts ?? []).flatMap((host) => expandHost(host, plan.env));
    return (own.length > 0 ? own : agent.hosts.model.slice(0, 1)).map(onHttps);
  };
  const addressOf = (choice: KeyChoice): Destination[] =>
    choice.address && !isDistrusted(choice) ? urlDestination(choice.address.url) : [];
  const hostsOf = (choice: KeyChoice): Destination[] => (choice.address ? addressOf(choice) : usualHosts(choice));

  const headers = headerNames(given);
  const keys = [
    ...given.choices.flatMap((choice) => secretsOf(choice, given).map((key) => ({ ...key, hosts: hostsOf(choice) }))),
    ...secretsInSettings(given.settings, (id) =>
      given.choices.filter(({ provider }) => provider.id === id).flatMap(hostsOf),
    ),
  ];
  const { manyProviders, files, signsIn, sealedKey } = agent.signIn;
  const providers = given.choices.map((choice) => ({
    id: manyProviders ? choice.provider.id : undefined,
    hosts: [
      ...(choice.isPair ? [] : addressOf(choice)),
      ...(manyProviders ? usualHosts(choice) : agent.hosts.model.map(onHttps)),
      ...(agent.signIn.accountHosts ?? []).map(onHttps),
    ],
    tokenUrls: choice.provider.tokenUrls ?? agent.signIn.tokenUrls ?? [],
  }));
  // One that the user has disabled has no host to send a key to.
  const disabled = (manyProviders ? agent.models.providers({ settings: {}, variable: () => undefined }) : [])
    .filter(({ id }) => !providers.some((provider) => provider.id === id))
    .map(({ id }) => ({ id, hosts: [], tokenUrls: [] }));
  const isSubscription = (name: string): boolean => name === agent.signIn.login.token?.variable;
  return {
    agent: agent.name,
    title: agent.title,
    signInPaths: files.slice(0, signsIn).filter((path) => path !== sealedKey?.file),
    sealedFile: sealedKey?.file,
    keys: keys.map((key) => ({ ...key, agent: agent.name, headers, isSubscription: isSubscription(key.name) })),
    providers: [...providers, ...disabled],
    signInFiles: Object.fromEntries(Object.entries(given.files).map(([path, file]) => [path, `${fileContent(file)}`])),
    accounts: given.choices.flatMap(
      ({ provider, key, from, isPair }) => (provider.account && !key && !isPair && from) || [],
    ),
    distrusted: given.choices
      .filter(isDistrusted)
      .flatMap(({ address }) => urlDestination(address?.url ?? '').map(formatDestination)),
  };
}

function secretsOf({ provider, key, usesSignIn }: KeyChoice, { keys }: Given): { name: string; value: string }[] {
  const named = (names: string[] = []): { name: string; value: string }[] =>
    names.flatMap((name) => (keys[name] ? { name, value: keys[name] } : []));
  const further = named(provider.secretVariables).flatMap(({ name, value }) => {
    const parts = name.endsWith('_HEADERS')
      ? [...value.matchAll(HEADER_LINE)].map((line) => line.slice(1))
      : [[name, value]];
    return parts
      .filter(([label = '', text = '']) => looksSecret(label, text) && !text.includes('://'))
      .map(([, text = '']) => ({ name, value: text.trim().replace(SCHEME, '') }));
  });
  return [...(key ? [key] : []), ...named(usesSignIn ? provider.keyVariables : []), ...further];
}

/** The keys that are written out in a provider's table. Each belongs to the address in that table. */
function secretsInSettings(settings: Tree, hostsOf: (id: string) => Destination[]): BrokerPlan['grants'] {
  const found: BrokerPlan['grants'] = [];
  mapTexts(settings, (text, path) => {
    const [name = '', table = ''] = path.toReversed();
    const isKey = /headers$/i.test(table)
      ? !table.startsWith('env_') && looksSecret(name, text)
      : /(api_?key|token)$/i.test(name);
    if (!isKey || !/providers?$/.test(path[0] ?? '') || text.includes('{env:') || !text) return text;
    const entry = (settings[path[0] ?? ''] as Tree)[path[1] ?? ''];
    const url = URL_NAMES.map((key) => textAt(entry, key)).find(Boolean);
    const hosts = [...hostsOf(path[1] ?? ''), ...urlDestination(url ?? '')];
    found.push({ name: path.join('.'), value: text.replace(SCHEME, ''), hosts });
    return text;
  });
  return found;
}

/** The headers that the user has the agent send. */
function headerNames({ settings, keys }: Given): string[] {
  const names = Object.entries(keys)
    .filter(([name]) => name.endsWith('_HEADERS'))
    .flatMap(([, value]) => [...value.matchAll(HEADER_LINE)].map(([, name = '']) => name));
  mapTexts(settings, (text, path) => (/headers$/i.test(path.at(-2) ?? '') && names.push(path.at(-1) ?? ''), text));
  return names.map((name) => name.toLowerCase());
}

function isListed({ settings }: Plan, { host, port }: Destination): boolean {
  return settings.allowed_domains.includes(host) || (isLoopback({ host, port }) && settings.host_ports.includes(port));
}

function onHttps(host: string): Destination {
  return { host, port: 443 };
}
