import type { Provider } from '../models.ts';
import type { Quirks } from '../quirks.ts';

const TOKEN = 'COPILOT_GITHUB_TOKEN';

const OWN_PROVIDER: Provider = {
  keyVariables: ['COPILOT_PROVIDER_BEARER_TOKEN', 'COPILOT_PROVIDER_API_KEY'],
  urlVariable: 'COPILOT_PROVIDER_BASE_URL',
};

const MODEL_HOSTS = ['', 'individual.', 'business.', 'enterprise.'].map((plan) => `api.${plan}githubcopilot.com`);

/** GitHub's token and another provider's key must not change places, so the base URL decides which one it gets. */
export const copilot: Quirks = {
  // It unpacks itself into a new home. And it takes a prompt while it loads, but shows no sign of work until later.
  status: () => ({ loading: ({ rows }) => rows.some((row) => /^Package extraction took|^ . Loading: /.test(row)) }),
  signIn: { keyVariables: [TOKEN, ...OWN_PROVIDER.keyVariables] },
  models: {
    variables: /^COPILOT_PROVIDER_(TYPE|WIRE_\w+|MODEL_ID|MAX_\w+|AZURE_API_VERSION)$/,
    providers: ({ variable }) => {
      if (variable('COPILOT_PROVIDER_BASE_URL')) return [OWN_PROVIDER];
      // It asks GitHub's API about the account. That is more than a model's host, so it opens only for a token.
      return [{ keyVariables: [TOKEN], hosts: variable(TOKEN) ? [...MODEL_HOSTS, 'api.github.com'] : [] }];
    },
  },
};
