import type { AgentHosts } from '../hosts.ts';

export const providers: NonNullable<AgentHosts['providers']> = {
  anthropic: { variables: ['ANTHROPIC_API_KEY'], hosts: ['api.anthropic.com'] },
  openai: { variables: ['OPENAI_API_KEY'], hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'] },
  google: {
    variables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY'],
    hosts: ['generativelanguage.googleapis.com'],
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
