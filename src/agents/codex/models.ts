import type { Tree } from '../home.ts';
import { BEDROCK, type Models, type Provider } from '../models.ts';
import { textAt, treeAt } from '../tree.ts';
import { KEY_VARIABLES, usesSignIn } from './home.ts';

/** The providers that Codex has built in for a server on this machine. */
const LOCAL: Record<string, string> = { ollama: 'http://localhost:11434/v1', lmstudio: 'http://localhost:1234/v1' };

export const models: Models = {
  variables: /^OPENAI_(ORGANIZATION|PROJECT)$/,
  settingsAsVariables: (settings): Record<string, string> => {
    const url = textAt(settings, 'openai_base_url');
    return url ? { OPENAI_BASE_URL: url } : {};
  },
  providers: ({ settings }) => [provider(settings)],
};

function provider(settings: Tree): Provider {
  const id = textAt(settings, 'model_provider') ?? 'openai';
  const entry = treeAt(settings, 'model_providers')[id];
  const openAi = { keyVariables: KEY_VARIABLES, usesSignIn: true };
  if (id === 'openai') return { ...openAi, urlVariable: 'OPENAI_BASE_URL' };
  const url = textAt(entry, 'base_url') ?? LOCAL[id];
  if (id.startsWith('amazon-bedrock')) {
    const region = textAt(entry, 'aws.region') ?? '{AWS_REGION}';
    const hosts = BEDROCK.hosts.map((host) => host.replace('{AWS_REGION}', region));
    return { ...BEDROCK, url, hosts, awsProfile: textAt(entry, 'aws.profile'), variables: /^AWS_(DEFAULT_)?REGION$/ };
  }
  const secretVariables = Object.values(treeAt(entry, 'env_http_headers')).map(String);
  if (usesSignIn(settings)) return { ...openAi, url, secretVariables };
  const keyVariable = textAt(entry, 'env_key');
  return { keyVariables: keyVariable ? [keyVariable] : [], url, hasOwnKey: true, secretVariables };
}
