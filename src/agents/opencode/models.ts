import type { Tree } from '../home.ts';
import { BEDROCK, type Models, type Provider, type ProviderChoice, vertexHosts } from '../models.ts';
import { textAt, textsAt, treeAt } from '../tree.ts';
import { providers } from './providers.ts';

const VARIABLE = /\{env:(\w+)\}/g;

export const models: Models = {
  variables: /^OPENCODE_ENABLE_EXA$/,
  settingsAsVariables: (settings) =>
    Object.fromEntries(
      Object.entries(providers).flatMap(([id, { variables }]) => {
        const key = looseKey(settings, id);
        return key ? variables.slice(0, 1).map((name) => [name, key] as const) : [];
      }),
    ),
  providers: (choice) => {
    const { settings } = choice;
    const known = { ...builtIn(), ...clouds(choice) };
    const enabled = (id: string): boolean =>
      !textsAt(settings, 'disabled_providers').includes(id) &&
      (!settings.enabled_providers || textsAt(settings, 'enabled_providers').includes(id));
    const ids = new Set([...Object.keys(known), ...Object.keys(treeAt(settings, 'provider'))]);
    return [...ids].filter(enabled).map((id) => configured({ id, keyVariables: [], ...known[id] }, choice));
  },
};

/** A key that the settings hold with no address, so that it is weighed like one in a variable. */
export function looseKey(settings: Tree, id: string): string | undefined {
  const options = treeAt(treeAt(settings, 'provider')[id], 'options');
  const key = textAt(options, 'apiKey');
  return providers[id]?.address && !options.baseURL && !key?.match(VARIABLE) ? key : undefined;
}

function builtIn(): Record<string, Provider> {
  return Object.fromEntries(
    Object.entries(providers).map(([id, { variables, hosts, tokenUrls, address }]) => [
      id,
      { keyVariables: variables, hosts, tokenUrls, urlVariable: address?.variable, usesSignIn: true },
    ]),
  );
}

/** A cloud account opens far more than a model, so one comes along only where it is plainly meant for OpenCode. */
function clouds({ settings, variable }: ProviderChoice): Record<string, Provider> {
  const option = (id: string, name: string): string | undefined => textAt(settings, `provider.${id}.options.${name}`);
  const region = option('amazon-bedrock', 'region') ?? '{AWS_REGION}';
  const vertex = (id: string): Provider => ({
    keyVariables: [],
    account: 'google',
    hosts: vertexHosts(
      option(id, 'location') ??
        variable('GOOGLE_VERTEX_LOCATION') ??
        variable('GOOGLE_CLOUD_LOCATION') ??
        variable('VERTEX_LOCATION'),
      ...['global', 'us-central1'],
    ),
    variables: /^(GOOGLE_(VERTEX|CLOUD)_LOCATION|GOOGLE_VERTEX_PROJECT|VERTEX_LOCATION)$/,
  });
  const resource = option('azure', 'resourceName') ?? '{AZURE_RESOURCE_NAME}';
  const all: Record<string, Provider> = {
    'amazon-bedrock': {
      ...BEDROCK,
      url: option('amazon-bedrock', 'endpoint'),
      hosts: BEDROCK.hosts.map((host) => host.replace('{AWS_REGION}', region)),
      awsProfile: option('amazon-bedrock', 'profile'),
      variables: /^AWS_REGION$/,
    },
    'google-vertex': vertex('google-vertex'),
    'google-vertex-anthropic': vertex('google-vertex-anthropic'),
    azure: {
      keyVariables: ['AZURE_API_KEY'],
      usesSignIn: true,
      hosts: [`${resource}.openai.azure.com`, `${resource}.services.ai.azure.com`],
      variables: /^AZURE_RESOURCE_NAME$/,
    },
  };
  const named = [
    ...Object.keys(treeAt(settings, 'provider')),
    ...['enabled_providers', 'model', 'small_model']
      .flatMap((key) => textsAt(settings, key))
      .map((name) => name.split('/')[0]),
    variable('AWS_BEARER_TOKEN_BEDROCK') && 'amazon-bedrock',
    variable('AZURE_RESOURCE_NAME') && 'azure',
    (variable('VERTEX_LOCATION') ?? variable('GOOGLE_VERTEX_LOCATION')) && 'google-vertex',
  ];
  return Object.fromEntries(Object.entries(all).filter(([id]) => named.includes(id)));
}

function configured(provider: Provider & { id: string }, { settings, variable }: ProviderChoice): Provider {
  const entry = treeAt(settings, 'provider')[provider.id];
  if (!entry) return provider;
  const variablesIn = (text = ''): string[] => [...text.matchAll(VARIABLE)].map(([, name = '']) => name);
  const address = textAt(entry, 'options.baseURL') ?? textAt(entry, 'api');
  const url = address?.replace(VARIABLE, (_, name: string) => variable(name) ?? '') ?? provider.url;
  const key = textAt(entry, 'options.apiKey');
  const named = key ? variablesIn(key) : textsAt(entry, 'env');
  const hasOwnKey = url !== undefined && (key !== undefined || named.length > 0);
  const keyVariables = hasOwnKey || named.length > 0 ? named : provider.keyVariables;
  const secretVariables = variablesIn(JSON.stringify(entry)).filter((name) => !keyVariables.includes(name));
  return { ...provider, url, hasOwnKey, keyVariables, secretVariables, ...(url && { urlVariable: undefined }) };
}
