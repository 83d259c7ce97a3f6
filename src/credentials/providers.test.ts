import * as assert from 'uvu/assert';
import { tests } from '../../fixtures/harness/index.ts';
import { allInside, hiddenPlanOf, planOf, saveSignIn, sessionFiles, userWith } from '../../fixtures/own-agent.ts';
import { summarise } from '../pipeline/summary.ts';

const test = tests('providers and cloud accounts');

const OPENCODE = '.config/opencode/opencode.json';
const AWS = {
  '.aws/config': '[profile work]\r\nregion = eu-west-1\r\n[profile team.sso]\nsso_session = company\n',
  '.aws/credentials':
    '[default]\naws_access_key_id = personal\n[work]\naws_access_key_id = work-id\naws_secret_access_key = fake-secret\n',
};
const GOOGLE = { '.config/gcloud/application_default_credentials.json': { refresh_token: 'fake-secret' } };

/** The agent, the user's files and variables, and the host that must open. Each holds `fake-secret` as its key. */
const SET_UPS = {
  'Claude on Bedrock with a profile': [
    'claude',
    { ...AWS, '.claude/settings.json': { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'work' } } },
    {},
    'bedrock-runtime.eu-west-1.amazonaws.com',
  ],
  'Claude on Bedrock with an API key': [
    'claude',
    AWS,
    { CLAUDE_CODE_USE_BEDROCK: '1', AWS_BEARER_TOKEN_BEDROCK: 'fake-secret', AWS_REGION: 'us-west-2' },
    'bedrock-runtime.us-west-2.amazonaws.com',
  ],
  'Claude on Vertex': [
    'claude',
    GOOGLE,
    { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'europe-west1' },
    'europe-west1-aiplatform.googleapis.com',
  ],
  'Claude on Foundry': [
    'claude',
    {},
    { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_RESOURCE: 'Shop', ANTHROPIC_FOUNDRY_API_KEY: 'fake-secret' },
    'shop.services.ai.azure.com',
  ],
  'Codex on Azure': [
    'codex',
    {
      '.codex/config.toml':
        'model_provider = "azure"\n[model_providers.azure]\nbase_url = "https://shop.openai.azure.com/openai/v1"\nenv_key = "AZURE_OPENAI_API_KEY"',
    },
    { AZURE_OPENAI_API_KEY: 'fake-secret' },
    'shop.openai.azure.com',
  ],
  'Codex on Bedrock': [
    'codex',
    {
      ...AWS,
      '.codex/config.toml': 'model_provider = "amazon-bedrock"\n[model_providers.amazon-bedrock.aws]\nprofile = "work"',
    },
    {},
    'bedrock-mantle.eu-west-1.api.aws',
  ],
  'Gemini on Vertex': [
    'gemini',
    { ...GOOGLE, '.gemini/.env': 'GOOGLE_GENAI_USE_VERTEXAI=true\nGOOGLE_CLOUD_LOCATION=us-central1' },
    {},
    'us-central1-aiplatform.googleapis.com',
  ],
  'OpenCode on Bedrock': [
    'opencode',
    {
      ...AWS,
      [OPENCODE]: { model: 'amazon-bedrock/m', disabled_providers: ['anthropic', 'openai', 'google', 'mistral'] },
    },
    { AWS_PROFILE: 'work' },
    'bedrock-runtime.eu-west-1.amazonaws.com',
  ],
  'OpenCode on a provider of its own': [
    'opencode',
    {
      key: 'fake-secret\n',
      [OPENCODE]: {
        enabled_providers: ['mine'],
        provider: { mine: { options: { baseURL: 'https://models.test/v1', apiKey: '{file:~/key}' } } },
      },
    },
    {},
    'models.test',
  ],
  'Vibe on a provider of its own': [
    'vibe',
    {
      '.vibe/config.toml':
        'active_model = "m"\n[[models]]\nname = "m"\nprovider = "mine"\n[[providers]]\nname = "mine"\napi_base = "https://models.test/v1"\napi_key_env_var = "MY_KEY"',
    },
    { MY_KEY: 'fake-secret' },
    'models.test',
  ],
};
const PERSONAL = Object.fromEntries(
  ['ANTHROPIC', 'OPENAI', 'GEMINI', 'MISTRAL'].map((name) => [`${name}_API_KEY`, 'personal']),
);

for (const [title, [agent, files, env, host]] of Object.entries(SET_UPS)) {
  test(`${title} gets its key and its host, and no other key`, async () => {
    const world = userWith(files, { env: { ...PERSONAL, ...env } });
    saveSignIn(world, 'claude', { env: { CLAUDE_CODE_OAUTH_TOKEN: 'personal' } });
    const plan = await planOf(world, agent);
    assert.ok(
      plan.network.proxy.endpoints.some((target) => target.host === host),
      JSON.stringify(plan.network),
    );
    assert.match(allInside(plan), 'fake-secret');
    assert.not.match(allInside(plan), 'personal');
    assert.not.match(JSON.stringify(summarise(plan)), 'fake-secret');

    const hidden = await hiddenPlanOf(world, agent);
    const isAccount = /gets the real credentials from .*, because it signs/.test(hidden.warnings.join());
    assert.is(allInside(hidden).includes('fake-secret'), isAccount);
    assert.equal(hidden.brokered, isAccount ? [] : [agent]);
    const hosts = hidden.broker?.grants.filter(({ value }) => value === 'fake-secret').flatMap((grant) => grant.hosts);
    assert.ok(isAccount || hosts.some((place) => place.host === host), JSON.stringify(hosts));
    assert.not.match(JSON.stringify(summarise(hidden)), 'fake-secret');
    assert.not.match(plan.warnings.join(), /credentials|keys/);
  });
}

test('a cloud account that no agent is set to use stays on the host', async () => {
  const env = { AWS_PROFILE: 'work', AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'fake-secret' };
  const plan = await planOf(userWith({ ...AWS, ...GOOGLE }, { env }), '', { shell: true, command: [] });
  assert.not.match(allInside(plan), 'fake-secret');
});

test("with single sign-on only the role's keys go in, and an expired one stops the launch", async () => {
  const world = userWith(AWS, { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'team.sso' } });
  world.program('aws', `echo '{"AccessKeyId":"id","SecretAccessKey":"s","SessionToken":"'$3'","Expiration":"noon"}'`);
  const launch = () => world.sandmux(['run', '-s', 'claude'], { input: 'echo $AWS_SESSION_TOKEN $AWS_PROFILE' });
  const { stdout, stderr } = await launch();
  assert.is(stdout, '--profile=team.sso\n', stderr);
  assert.match(stderr, 'expire at noon');
  world.program('aws', 'echo Token has expired >&2; exit 255');
  const failed = await launch();
  assert.is(failed.code, 125);
  assert.match(failed.stderr, /Token has expired[^]*aws sso login --profile team\.sso/);
});

test('a missing account is named with its cure', async () => {
  const cures = {
    BEDROCK: 'Set AWS_PROFILE',
    VERTEX: 'gcloud auth application-default',
    FOUNDRY: 'AZURE_CLIENT_SECRET',
  };
  for (const [cloud, cure] of Object.entries(cures)) {
    const plan = await planOf(userWith({}, { env: { [`CLAUDE_CODE_USE_${cloud}`]: '1' } }), 'claude');
    assert.match(plan.warnings.join(), cure);
  }
});

test("Codex's --profile brings that profile's model and provider", async () => {
  const world = userWith({ '.codex/local.config.toml': 'model = "small"\nmodel_provider = "ollama"' });
  const plan = await planOf(world, 'codex --profile local');
  assert.match(sessionFiles(plan)['.codex/local.config.toml'], 'small');
  assert.ok(plan.network.bridgedPorts.includes(11434));
});

test.run();
