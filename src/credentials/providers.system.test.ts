import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { CLOUDS, REMOTE_ADDRESS, remoteIdentity } from '../../fixtures/network/internet.ts';
import { listen } from '../../fixtures/network/servers.ts';
import { userWith } from '../../fixtures/own-agent.ts';
import { makeCertificates } from '../../fixtures/sign-in-server/index.ts';
import { filesHolding } from '../../fixtures/sign-in-server/search.ts';

const test = tests('the real agents on mock clouds');

const PROMPT = 'a-prompt-for-the-cloud';
const OPENCODE = '.config/opencode/opencode.json';
const AWS = {
  '.aws/config': '[profile work]\nregion = eu-west-1\n',
  '.aws/credentials': '[work]\naws_access_key_id = work-id\naws_secret_access_key = fake-cloud-secret\n',
};
const GOOGLE = {
  '.config/gcloud/application_default_credentials.json': {
    ...{ type: 'authorized_user', client_id: 'id', client_secret: 'of-the-client' },
    refresh_token: 'fake-cloud-secret',
  },
};
const BEDROCK = ['bedrock-runtime.eu-west-1.amazonaws.com', 'AWS4-HMAC-SHA256 Credential=work-id/'];
const VERTEX = ['europe-west1-aiplatform.googleapis.com', 'Bearer issued-token'];
const ASK = { claude: ['-p'], codex: ['exec', '--skip-git-repo-check'], gemini: ['-p'], opencode: ['run'] };

/** The user's files and variables, and the host and the authorization that the prompt must arrive with. */
const SET_UPS = {
  'claude on Bedrock': [
    { ...AWS, '.claude/settings.json': { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'work' } } },
    {},
    BEDROCK,
  ],
  'claude on Vertex': [
    GOOGLE,
    { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'europe-west1', ANTHROPIC_VERTEX_PROJECT_ID: 'shop' },
    VERTEX,
  ],
  'claude on Foundry': [
    {},
    {
      CLAUDE_CODE_USE_FOUNDRY: '1',
      ANTHROPIC_FOUNDRY_RESOURCE: 'shop',
      ANTHROPIC_FOUNDRY_API_KEY: 'fake-cloud-secret',
    },
    ['shop.services.ai.azure.com', 'fake-cloud-secret'],
  ],
  'codex on Azure': [
    {
      '.codex/config.toml': `model_provider = "azure"
        [model_providers.azure]
        name = "Azure"
        base_url = "https://shop.openai.azure.com/openai/v1"
        env_key = "AZURE_OPENAI_API_KEY"`,
    },
    { AZURE_OPENAI_API_KEY: 'fake-cloud-secret' },
    ['shop.openai.azure.com', 'Bearer fake-cloud-secret'],
  ],
  'codex on Bedrock': [
    {
      ...AWS,
      '.codex/config.toml': 'model_provider = "amazon-bedrock"\n[model_providers.amazon-bedrock.aws]\nprofile = "work"',
    },
    {},
    ['bedrock-mantle.eu-west-1.api.aws', BEDROCK[1]],
  ],
  'gemini on Vertex': [
    { ...GOOGLE, '.gemini/settings.json': { security: { auth: { selectedType: 'vertex-ai' } } } },
    { GOOGLE_CLOUD_PROJECT: 'shop', GOOGLE_CLOUD_LOCATION: 'europe-west1', GEMINI_MODEL: 'gemini-2.5-pro' },
    VERTEX,
  ],
  'opencode on Bedrock': [
    { ...AWS, [OPENCODE]: { model: 'amazon-bedrock/mine', provider: { 'amazon-bedrock': { models: { mine: {} } } } } },
    { AWS_PROFILE: 'work' },
    BEDROCK,
  ],
  'opencode on Vertex': [
    { ...GOOGLE, [OPENCODE]: { model: 'google-vertex/mine', provider: { 'google-vertex': { models: { mine: {} } } } } },
    { GOOGLE_CLOUD_PROJECT: 'shop', VERTEX_LOCATION: 'europe-west1' },
    VERTEX,
  ],
  'opencode on Azure': [
    { [OPENCODE]: { model: 'azure/gpt-5' } },
    { AZURE_RESOURCE_NAME: 'shop', AZURE_API_KEY: 'fake-cloud-secret' },
    ['shop.openai.azure.com', 'fake-cloud-secret'],
  ],
};

/** Issues Google's token, and refuses all else in a way that no agent tries again. */
async function serveClouds(world) {
  remoteIdentity();
  const { authority, ...identity } = makeCertificates(world, CLOUDS);
  const requests = [];
  const server = createServer(identity, async (request, response) => {
    const body = await text(request);
    requests.push({ url: request.url, headers: request.headers, body });
    const isToken = request.url === '/token' && body.includes('fake-cloud-secret');
    response.writeHead(isToken ? 200 : 400, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify(isToken ? { access_token: 'issued-token', expires_in: 3600 } : { error: { message: 'No.' } }),
    );
  });
  await listen(server, REMOTE_ADDRESS, 443);
  return { requests, authority };
}

for (const [title, [files, env, [host, authorization]]] of Object.entries(SET_UPS)) {
  test(`${title} sends its prompt there, through the proxy`, async () => {
    const [agent] = title.split(' ');
    const world = userWith(files, { realAgents: true, env: { ANTHROPIC_API_KEY: 'personal-key', ...env } });
    const { requests, authority } = await serveClouds(world);
    const trusted = world.write('ca.pem', world.read(authority));
    const given = [
      ...['NODE_EXTRA_CA_CERTS', 'CODEX_CA_CERTIFICATE'].map((name) => `${name}=${trusted}`),
      // The clouds' SDKs are not to look for a machine's own identity.
      ...['AWS_EC2_METADATA_DISABLED=true', 'METADATA_SERVER_DETECTION=none'],
    ];
    const flags = given.flatMap((entry) => ['-e', entry]);
    // Codex never gives up on a host that it cannot reach.
    const { stdout, stderr } = await world.exec([
      'timeout',
      '120',
      'sandmux',
      'run',
      ...flags,
      agent,
      ...ASK[agent],
      PROMPT,
    ]);

    const { headers } = requests.find(({ body }) => body.includes(PROMPT)) ?? {};
    assert.is(headers?.host, host, stderr + stdout + requests.map(({ url }) => url).join());
    assert.match(JSON.stringify(headers), authorization);
    assert.not.match(JSON.stringify(requests), 'personal-key');
    assert.equal(filesHolding(world.dataDir, ['fake-cloud-secret']), []);
  });
}

test.run();
