import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { startModelServer } from '../../../fixtures/model-server/index.ts';
import { saveSignIn } from '../../../fixtures/own-agent.ts';
import { startSignInServer } from '../../../fixtures/sign-in-server/index.ts';
import { filesHolding } from '../../../fixtures/sign-in-server/search.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';

const test = tests('a saved sign-in at a site');

test.asRoot("Claude Code's tokens are renewed by the laptop, which alone has the refresh token", async () => {
  const world = new World();
  const model = await startModelServer();
  const { tokens, gatewayUrl } = await startSignInServer(world, model);
  const proxy = new URL(gatewayUrl);
  Object.assign(world.env, { HTTPS_PROXY: proxy.origin, ANTHROPIC_BASE_URL: proxy.origin });
  world.env.NODE_EXTRA_CA_CERTS = `${world.root}/authority.pem`;
  const { access_token: accessToken, refresh_token: refreshToken } = tokens.issue();
  const signIn = { claudeAiOauth: { accessToken, refreshToken, expiresAt: 1, scopes: ['user:inference'] } };
  saveSignIn(world, 'claude', { files: { '.claude/.credentials.json': JSON.stringify(signIn) } });
  tokens.expireAccess();
  const host = await addSshSite(world, { realAgents: true, setUp: false });
  host.world.write('../.bashrc', `export HTTPS_PROXY=${proxy.origin}\n`);
  await host.forward(Number(proxy.port));
  await world.ok(['site', 'setup']);

  // Both start with the same expired token, and its refresh token works once.
  const names = ['a', 'b'];
  await Promise.all(names.map((name) => world.ok(['new', '--on', 'big', '-n', name, '--prompt', `I am ${name}.`])));
  for (const name of names) assert.is(await world.ok(['wait', name]), 'idle');
  for (const name of names) await model.untilTurn(`I am ${name}.`);
  assert.equal([tokens.refreshes, tokens.refused], [1, 0]);

  tokens.expireAccess();
  await world.ok(['send', 'a', 'Once more.']);
  await model.untilTurn('Once more.');
  assert.equal([tokens.refreshes, tokens.refused], [2, 0]);

  const refreshTokens = tokens.issued.filter((token) => token.includes('refresh'));
  assert.equal(filesHolding(world.root, refreshTokens), [`${world.dataDir}/credentials/default/claude.json`]);
  assert.equal(filesHolding(host.world.root, tokens.issued), []);
  const inRam = await host.sh('find "$XDG_RUNTIME_DIR" -type f -size -99k -exec cat {} +');
  assert.match(inRam, /"refreshToken": ?"sandmux0/);
  assert.not.match(inRam, 'fake-refresh-token');
});

test.run();
