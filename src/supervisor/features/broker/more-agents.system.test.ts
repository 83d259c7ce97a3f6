import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { startModelServer } from '../../../../fixtures/model-server/index.ts';
import { serveInternet } from '../../../../fixtures/network/internet.ts';

const test = tests("Copilot, Qwen Code and Pi at their providers' names");

const KEYS = {
  COPILOT_GITHUB_TOKEN: 'github_pat_fake_copilot_token',
  GH_TOKEN: 'gho_fake_token_for_everything',
  DASHSCOPE_API_KEY: 'sk-fake-dashscope-key',
  OPENAI_API_KEY: 'sk-fake-openai-key',
  ANTHROPIC_API_KEY: 'sk-ant-api03-fake-anthropic-key',
};
const MODEL = {
  ...{ id: 'gpt-5.4', name: 'GPT-5.4', object: 'model', vendor: 'OpenAI', version: 'gpt-5.4', preview: false },
  ...{
    model_picker_enabled: true,
    policy: { state: 'enabled', terms: '' },
    supported_endpoints: ['/chat/completions'],
  },
  capabilities: {
    ...{ type: 'chat', object: 'model_capabilities', family: 'gpt-5.4', tokenizer: 'o200k_base' },
    supports: { tool_calls: true, streaming: true },
    limits: { max_context_window_tokens: 128_000, max_prompt_tokens: 100_000, max_output_tokens: 16_000 },
  },
};
const GITHUB = {
  '/copilot_internal/user': { login: 'me', chat_enabled: true, endpoints: { api: 'https://api.githubcopilot.com' } },
  '/user': { login: 'me' },
  '/models': { object: 'list', data: [MODEL] },
};

for (const [agent, args, expected] of [
  [
    'copilot',
    ['--model', MODEL.id],
    ['api.github.com COPILOT_GITHUB_TOKEN', 'api.githubcopilot.com COPILOT_GITHUB_TOKEN'],
  ],
  ['qwen', [], ['dashscope.aliyuncs.com DASHSCOPE_API_KEY']],
  ['pi', ['--model', 'anthropic/claude-sonnet-4-5'], ['api.anthropic.com ANTHROPIC_API_KEY']],
]) {
  test(`${agent} holds placeholders, and each host gets only its own key`, async () => {
    const [model, sent] = [await startModelServer(), new Set()];
    const serve = (request, response) => {
      const { headers, method, url } = request;
      for (const [name, key] of Object.entries(KEYS)) {
        if (JSON.stringify(headers).includes(key)) sent.add(`${headers.host} ${name}`);
      }
      if (method === 'POST' || !GITHUB[url]) model.http.emit('request', request, response);
      else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(GITHUB[url]));
    };
    const world = new World({ realAgents: true, env: KEYS });
    const certificate = await serveInternet(serve, ['api.githubcopilot.com', 'dashscope.aliyuncs.com']);
    world.env.NODE_EXTRA_CA_CERTS = world.write('../company.pem', certificate);

    const prompt = model.script({ run: 'cat /proc/*/environ > seen' });
    assert.match(await world.ok(['run', agent, ...args, '-p', `Go. ${prompt}`]), 'Mock reply');
    assert.equal([...sent].sort(), expected);
    assert.match(world.read('seen'), 'sandmux0');
    for (const key of Object.values(KEYS)) assert.not.match(world.read('seen'), key);
  });
}

test.run();
