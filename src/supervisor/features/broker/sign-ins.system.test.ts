import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { serveProviders } from '../../../../fixtures/sign-in-server/providers.ts';
import { filesHolding, searchSandboxes } from '../../../../fixtures/sign-in-server/search.ts';
import { findSession } from '../../../records/list.ts';
import { sendPrompt } from '../../../sessions/prompts.ts';

const test = tests('real agents with hidden sign-ins');

/** The mock cannot read zstd, in which Codex would send a subscription's requests. */
const settings = '[agents.codex]\nargs = ["--disable", "enable_request_compression"]\n';

async function signedIn(agent, expiry) {
  const world = new World({ realAgents: true, settings });
  const providers = await serveProviders(world);
  providers.signIn(agent, expiry);
  return { world, ...providers };
}

async function assertKeptOutside({ world, tokens }, agent) {
  assert.equal((await searchSandboxes(tokens.issued)).flat(), []);
  const store = join(world.dataDir, `credentials/default/${agent}.json`);
  assert.equal(filesHolding(world.home, [tokens.access]), [store]);
}

for (const [agent, ...args] of [['claude'], ['codex'], ['gemini'], ['opencode', '--model', 'openai/gpt-5.2']]) {
  test.asRoot(`${agent}'s expired sign-in is refreshed on the host`, async () => {
    const setting = await signedIn(agent, Date.now() - 1000);
    const { world, model, tokens } = setting;
    tokens.expireAccess();
    await world.ok(['new', '-n', 'a', '--prompt', 'Hello there', agent, ...args]);
    const request = await until(
      async () => `a request to the model:\n${await world.logs('a')}`,
      () => model.requests.find(({ body }) => body.includes('Hello there')),
    );
    assert.is(request.headers.authorization, `Bearer ${tokens.access}`);
    assert.equal([tokens.refreshes, tokens.refused], [1, 0]);
    await assertKeptOutside(setting, agent);
  });
}

test.asRoot('twenty Codex sessions share a sign-in through ten expiries, and none is signed out', async () => {
  const setting = await signedIn('codex');
  const { world, model, tokens } = setting;
  const names = Array.from({ length: 20 }, (_, index) => `s${index}`);
  for (const name of names) await world.ok(['new', '-n', name, 'codex']);
  for (const name of names) await world.untilStatus(name, 'idle');
  for (let round = 1; round <= 10; round++) {
    tokens.expireAccess();
    await Promise.all(
      names.map((name) => sendPrompt(world.env, findSession(world.env, name), `Round ${round} of ${name}.`)),
    );
    for (const name of names) await model.untilTurn(`Round ${round} of ${name}.`);
    await until('all to be idle', async () =>
      (await world.json(['list', '--json'])).every(({ status }) => status === 'idle'),
    );
  }
  assert.equal([tokens.refreshes, tokens.refused], [10, 0]);
  assert.equal(await world.json(['inbox', '--json']), []);
  await assertKeptOutside(setting, 'codex');
});

test.run();
