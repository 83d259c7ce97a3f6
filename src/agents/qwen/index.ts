import type { Provider } from '../models.ts';
import type { Quirks } from '../quirks.ts';

const [KEY, URL] = ['OPENAI_API_KEY', 'OPENAI_BASE_URL'];

const GATEWAY: Provider = { keyVariables: [KEY], urlVariable: URL };
const DASHSCOPE: Provider = {
  keyVariables: ['DASHSCOPE_API_KEY'],
  keyAs: KEY,
  urlVariable: URL,
  hosts: ['dashscope.aliyuncs.com'],
};

/** It reads OpenAI's variables, but without a base URL it calls Alibaba, where a key for OpenAI must not go. */
export const qwen: Quirks = {
  signIn: { keyVariables: ['DASHSCOPE_API_KEY', KEY], manyProviders: true },
  models: {
    variables: /^(OPENAI|QWEN)_MODEL$/,
    providers: ({ variable }) => [variable(URL) && variable(KEY) ? GATEWAY : DASHSCOPE],
  },
};
