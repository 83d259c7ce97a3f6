import type { Tree } from './home.ts';

/** Where an agent's models come from. */
export interface Models {
  /** Its variables that choose a model or tune its behaviour. They hold no secret. */
  variables: Pick<RegExp, 'test'>;
  /** What its settings say, as the variables that say the same. */
  settingsAsVariables?(settings: Tree): Record<string, string>;
  /** Whether its settings name a program that prints the key. */
  hasKeyHelper?(settings: Tree): boolean;
  /** The providers that it will use. Only an agent of many providers has more than one. */
  providers(choice: ProviderChoice): Provider[];
}

export interface ProviderChoice {
  settings: Tree;
  variable(name: string): string | undefined;
}

export interface Provider {
  /** Its name in the credential file of an agent of many providers. */
  id?: string;
  /** Variables that hold its key, best first. */
  keyVariables: string[];
  /** The variable in which the agent expects the key, where that is not the one that it was found in. */
  keyAs?: string;
  /** The variable that gives it another address. */
  urlVariable?: string;
  /** The address that the settings give it. */
  url?: string;
  /** Set where the settings also hold that address's key, or name its variable. */
  hasOwnKey?: boolean;
  /** Whether the agent's own sign-in serves for it. */
  usesSignIn?: boolean;
  /** Where its tokens are issued, for an agent of many providers. */
  tokenUrls?: string[];
  /** The user's account that serves where it has no key. */
  account?: 'aws' | 'google' | 'azure';
  awsProfile?: string;
  /** Its hosts, besides the agent's own. `{NAME}` stands for a variable's value, and `{NAME_*}` for each of several. */
  hosts?: string[];
  /** Further variables that it reads. */
  variables?: RegExp;
  /** Further variables that may hold a secret. */
  secretVariables?: string[];
}

/** Each variable for a base URL, with the variables that are that address's own where they are set beside it. */
export const KEYS_BESIDE: Record<string, string[]> = {
  ANTHROPIC_BASE_URL: ['ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_API_KEY'],
  ANTHROPIC_BEDROCK_BASE_URL: ['AWS_BEARER_TOKEN_BEDROCK'],
  ANTHROPIC_FOUNDRY_BASE_URL: ['ANTHROPIC_FOUNDRY_AUTH_TOKEN', 'ANTHROPIC_FOUNDRY_API_KEY'],
  OPENAI_BASE_URL: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  GOOGLE_GEMINI_BASE_URL: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
  GOOGLE_VERTEX_BASE_URL: ['GOOGLE_API_KEY'],
};

export const BEDROCK = {
  keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
  account: 'aws',
  hosts: [
    'bedrock-runtime.{AWS_REGION}.amazonaws.com',
    'bedrock.{AWS_REGION}.amazonaws.com',
    'bedrock-mantle.{AWS_REGION}.api.aws',
  ],
} satisfies Provider;

export function vertexHosts(...regions: (string | undefined)[]): string[] {
  const hostOf = (region = 'global'): string => {
    if (region === 'global') return 'aiplatform.googleapis.com';
    return region.includes('-') ? `${region}-aiplatform.googleapis.com` : `aiplatform.${region}.rep.googleapis.com`;
  };
  return regions.map(hostOf);
}

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value ?? '');
}
