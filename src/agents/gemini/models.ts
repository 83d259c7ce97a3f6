import { type Models, type Provider, type ProviderChoice, vertexHosts } from '../models.ts';
import { textAt } from '../tree.ts';
import { KEY_VARIABLES, usesVertex } from './home.ts';

export const models: Models = {
  variables: /^(GEMINI_MODEL|GEMINI_API_KEY_AUTH_MECHANISM|GOOGLE_CLOUD_PROJECT(_ID)?|GOOGLE_GENAI_API_VERSION)$/,
  settingsAsVariables: (settings): Record<string, string> => {
    const type = textAt(settings, 'security.auth.enforcedType') ?? textAt(settings, 'security.auth.selectedType');
    return type ? { GOOGLE_GENAI_USE_VERTEXAI: String(type === 'vertex-ai') } : {};
  },
  providers: (choice) => [{ ...provider(choice), secretVariables: ['GEMINI_CLI_CUSTOM_HEADERS'] }],
};

function provider({ settings, variable }: ProviderChoice): Provider {
  if (!usesVertex(settings, variable('GOOGLE_GENAI_USE_VERTEXAI'))) {
    return { keyVariables: KEY_VARIABLES, urlVariable: 'GOOGLE_GEMINI_BASE_URL', usesSignIn: true };
  }
  return {
    keyVariables: ['GOOGLE_API_KEY'],
    account: 'google',
    hosts: vertexHosts(variable('GOOGLE_CLOUD_LOCATION'), 'global'),
    urlVariable: 'GOOGLE_VERTEX_BASE_URL',
    variables: /^(GOOGLE_GENAI_USE_VERTEXAI|GOOGLE_CLOUD_LOCATION)$/,
  };
}
