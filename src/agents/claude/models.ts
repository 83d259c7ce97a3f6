import { BEDROCK, isOn, type Models, type Provider, type ProviderChoice, vertexHosts } from '../models.ts';
import { textAt, treeAt } from '../tree.ts';
import { KEY_VARIABLES } from './home.ts';

const HEADERS = 'ANTHROPIC_CUSTOM_HEADERS';

export const models: Models = {
  variables:
    /^(ANTHROPIC_(MODEL|BETAS|(SMALL_FAST|DEFAULT|CUSTOM_MODEL)_\w+)|CLAUDE_CODE_(SUBAGENT_MODEL|EFFORT_LEVEL|EXPERIMENTAL_\w+)|API_TIMEOUT_MS|BASH_(DEFAULT|MAX)_\w+|MCP_(TOOL_)?TIMEOUT|ENABLE_TOOL_SEARCH)$/,
  settingsAsVariables: (settings) =>
    Object.fromEntries(Object.entries(treeAt(settings, 'env')).map(([name, value]) => [name, String(value)])),
  hasKeyHelper: (settings) => textAt(settings, 'apiKeyHelper') !== undefined,
  providers: (choice) => [{ secretVariables: [HEADERS], ...provider(choice) }],
};

function provider({ variable }: ProviderChoice): Provider {
  const uses = (cloud: string): boolean => isOn(variable(`CLAUDE_CODE_USE_${cloud}`));
  // A gateway in front of the cloud signs in by itself, and may ask for a token of its own.
  const behindGateway = (cloud: string): Partial<Provider> =>
    isOn(variable(`CLAUDE_CODE_SKIP_${cloud}_AUTH`))
      ? { account: undefined, secretVariables: [HEADERS, 'ANTHROPIC_AUTH_TOKEN'] }
      : {};
  if (uses('BEDROCK') || uses('MANTLE')) {
    const small = 'bedrock-runtime.{ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION}.amazonaws.com';
    return {
      ...BEDROCK,
      hosts: [...BEDROCK.hosts, small],
      urlVariable: uses('BEDROCK') ? 'ANTHROPIC_BEDROCK_BASE_URL' : 'ANTHROPIC_BEDROCK_MANTLE_BASE_URL',
      variables:
        /^(CLAUDE_CODE_(USE|SKIP)_(BEDROCK|MANTLE)(_AUTH)?|ANTHROPIC_BEDROCK_(REGION_PREFIX|SERVICE_TIER)|AWS_(DEFAULT_)?REGION)$/,
      ...behindGateway(uses('BEDROCK') ? 'BEDROCK' : 'MANTLE'),
    };
  }
  if (uses('VERTEX')) {
    return {
      keyVariables: [],
      account: 'google',
      hosts: [
        ...vertexHosts(variable('CLOUD_ML_REGION') ?? 'us-east5', 'global'),
        '{VERTEX_REGION_*}-aiplatform.googleapis.com',
      ],
      urlVariable: 'ANTHROPIC_VERTEX_BASE_URL',
      variables:
        /^(CLAUDE_CODE_(USE|SKIP)_VERTEX(_AUTH)?|CLOUD_ML_REGION|ANTHROPIC_VERTEX_PROJECT_ID|VERTEX_REGION_\w+)$/,
      ...behindGateway('VERTEX'),
    };
  }
  if (uses('FOUNDRY')) {
    return {
      keyVariables: ['ANTHROPIC_FOUNDRY_AUTH_TOKEN', 'ANTHROPIC_FOUNDRY_API_KEY'],
      account: 'azure',
      hosts: ['{ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com'],
      urlVariable: 'ANTHROPIC_FOUNDRY_BASE_URL',
      variables: /^(CLAUDE_CODE_(USE|SKIP)_FOUNDRY(_AUTH)?|ANTHROPIC_FOUNDRY_RESOURCE)$/,
      ...behindGateway('FOUNDRY'),
    };
  }
  return { keyVariables: KEY_VARIABLES, urlVariable: 'ANTHROPIC_BASE_URL', usesSignIn: true };
}
