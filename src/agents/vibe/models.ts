import { type Models, type Provider, type ProviderChoice, vertexHosts } from '../models.ts';
import { textAt } from '../tree.ts';
import { KEY_VARIABLES } from './home.ts';

export const models: Models = {
  variables: /^VIBE_ACTIVE_MODEL$/,
  providers: (choice) => [provider(choice)],
};

/** Only the active model's, since Vibe's own defaults list a server on a port of this machine. */
function provider({ settings, variable }: ProviderChoice): Provider {
  const entries = (key: string): unknown[] => [settings[key]].flat();
  const active = variable('VIBE_ACTIVE_MODEL') ?? textAt(settings, 'active_model');
  const model = entries('models').find(
    (entry) => active && (textAt(entry, 'alias') ?? textAt(entry, 'name')) === active,
  );
  const name = textAt(model, 'provider') ?? 'mistral';
  const entry = entries('providers').find((candidate) => textAt(candidate, 'name') === name);
  if (!entry) return { keyVariables: KEY_VARIABLES, usesSignIn: true };
  if (textAt(entry, 'api_style') === 'vertex-anthropic') {
    return { keyVariables: [], account: 'google', hosts: vertexHosts(textAt(entry, 'region')) };
  }
  const keyVariable = textAt(entry, 'api_key_env_var');
  return {
    keyVariables: keyVariable ? [keyVariable] : [],
    url: textAt(entry, 'api_base'),
    hasOwnKey: true,
    usesSignIn: KEY_VARIABLES.includes(keyVariable ?? ''),
  };
}
