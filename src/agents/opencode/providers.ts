export interface BuiltInProvider {
  variables: string[];
  hosts: string[];
  tokenUrls?: string[];
  /** The variable that another agent reads for this provider's address, and the usual address. */
  address?: { variable: string; usual: string };
}

export const providers: Record<string, BuiltInProvider> = {
  anthropic: {
    variables: ['ANTHROPIC_API_KEY'],
    hosts: ['api.anthropic.com'],
    tokenUrls: ['platform.claude.com/v1/oauth/token', 'console.anthropic.com/v1/oauth/token'],
    address: { variable: 'ANTHROPIC_BASE_URL', usual: 'https://api.anthropic.com/v1' },
  },
  openai: {
    variables: ['OPENAI_API_KEY'],
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    tokenUrls: ['auth.openai.com/oauth/token'],
    address: { variable: 'OPENAI_BASE_URL', usual: 'https://api.openai.com/v1' },
  },
  google: {
    variables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY'],
    hosts: ['generativelanguage.googleapis.com'],
    address: { variable: 'GOOGLE_GEMINI_BASE_URL', usual: 'https://generativelanguage.googleapis.com/v1beta' },
  },
  mistral: { variables: ['MISTRAL_API_KEY'], hosts: ['api.mistral.ai'] },
  opencode: { variables: ['OPENCODE_API_KEY'], hosts: [] },
  openrouter: { variables: ['OPENROUTER_API_KEY'], hosts: ['openrouter.ai'] },
  groq: { variables: ['GROQ_API_KEY'], hosts: ['api.groq.com'] },
  xai: { variables: ['XAI_API_KEY'], hosts: ['api.x.ai'] },
  deepseek: { variables: ['DEEPSEEK_API_KEY'], hosts: ['api.deepseek.com'] },
  cerebras: { variables: ['CEREBRAS_API_KEY'], hosts: ['api.cerebras.ai'] },
  togetherai: { variables: ['TOGETHER_API_KEY'], hosts: ['api.together.xyz'] },
  'fireworks-ai': { variables: ['FIREWORKS_API_KEY'], hosts: ['api.fireworks.ai'] },
  moonshotai: { variables: ['MOONSHOT_API_KEY'], hosts: ['api.moonshot.ai'] },
  // GITHUB_TOKEN opens far more than a model, and github.com is more than a sign-in host, so neither is implied.
  'github-copilot': { variables: [], hosts: ['api.githubcopilot.com'] },
};
