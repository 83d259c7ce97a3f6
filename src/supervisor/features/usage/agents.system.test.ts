import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { REAL_AGENTS, startModelServer, sumOf } from '../../../../fixtures/model-server/index.ts';
import { serveProviders } from '../../../../fixtures/sign-in-server/providers.ts';
import { findPrices } from '../../../usage/price-list.ts';

const test = tests("the real agents' tokens and limits");
const SUBSCRIPTION = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-fake-token-for-tests' };

async function setUp(settings = '', env = {}) {
  const model = await startModelServer();
  return drive(
    model,
    new World({ realAgents: true, env: { ...model.env, ...env }, settings: model.settings + settings }),
  );
}

async function withChatGpt() {
  const settings = '[agents.codex]\nargs = ["--disable", "enable_request_compression"]\n';
  const world = new World({ realAgents: true, settings });
  const { model, signIn } = await serveProviders(world);
  signIn('codex');
  return drive(model, world);
}

/** Gemini CLI then opens the dialog that it otherwise keeps for a long limit. */
async function withOneAttempt() {
  const driven = await setUp();
  driven.world.write('.gemini/settings.json', JSON.stringify({ general: { maxAttempts: 1 } }));
  return driven;
}

function drive(model, world) {
  const settle = async (name = 'a') => {
    const { stdout, stderr } = await world.sandmux(['wait', name, '--timeout', '240']);
    assert.is(stdout, 'idle\n', `${stderr}\n${await world.logs(name)}`);
  };
  const talk = async (text, name = 'a') => {
    await world.ok(['send', name, text]);
    await settle(name);
  };
  const total = async () => (await world.json(['usage', '--json'])).total;
  return { model, world, talk, settle, total };
}

/** An agent's default model may be newer than the price list. */
function assertBilled({ costUsd, incomplete, equivalent }, reported) {
  const isPriced = reported.every(({ model }) => findPrices({ model }));
  assert.equal([costUsd && costUsd > 0, incomplete, equivalent], [isPriced || null, false, false]);
}

for (const agent of REAL_AGENTS) {
  test(`${agent}: the broker counts every answer, side calls too`, async () => {
    const { model, world, talk, total } = await setUp();
    model.transport = { encoding: 'gzip' };
    await world.ok(['new', '-n', 'a', agent]);
    await talk('one [[run echo hi]]');
    let usage;
    // A side call may come after the turn.
    await until(
      () => `${JSON.stringify(usage)} to be the sum of ${JSON.stringify(model.reported)}`,
      async () => JSON.stringify(sumOf([(usage = await total())])) === JSON.stringify(sumOf(model.reported)),
    );
    assertBilled(usage, model.reported);
  });
}

for (const agent of ['claude', 'codex', 'gemini']) {
  test(`${agent}: its transcript counts each turn once, in a shared home, after a restart and after /clear`, async () => {
    const { model, world, talk, total } = await setUp('hide_keys = false\n');
    const turns = () => model.reported.filter(({ isTurn }) => isTurn);
    await world.ok(['new', '-n', 'a', agent]);
    await talk('one [[run echo hi]]');
    const ofA = turns();
    await world.ok(['new', '-n', 'b', agent]);
    await talk('two', 'b');
    assert.equal(sumOf([(await world.session('a')).usage]), sumOf(ofA));
    await world.ok(['stop', 'b']);
    await world.ok(['restart', 'a']);
    for (const text of ['three', '/clear', 'four']) await talk(text);
    await world.ok(['stop', 'a']);
    if (agent !== 'codex') await world.ok(['run', agent, '-p', 'five']);
    const usage = await total();
    assert.equal(sumOf([usage]), sumOf(turns()));
    assertBilled(usage, turns());
  });
}

test('on the host, the transcript in the real home is read', async () => {
  const { model, world, total } = await setUp();
  await world.ok(['run', '--runtime', 'host', 'claude', '-p', 'one']);
  const turns = model.reported.filter(({ isTurn }) => isTurn);
  assert.equal([turns.length, sumOf([await total()])], [1, sumOf(turns)]);
});

/** `sent` is how often the prompt stands in the conversation afterwards. Codex keeps the one that failed. */
const LIMITS = [
  { agent: 'claude', form: 'unified reset', start: () => setUp('', SUBSCRIPTION), sent: 1, equivalent: true },
  { agent: 'claude', form: 'retry-after', sent: 1 },
  { agent: 'codex', form: 'usage limit', start: withChatGpt, sent: 2, equivalent: true },
  { agent: 'gemini', form: 'retry info', sent: 1 },
  { agent: 'gemini', form: 'retry-after', start: withOneAttempt, sent: 1 },
  { agent: 'opencode', form: 'retry-after-ms', sent: 1 },
];

for (const { agent, form, start = setUp, sent, equivalent = false } of LIMITS) {
  test(`${agent}: it goes on after "${form}" with its queue, and is not prompted if it goes on by itself`, async () => {
    const { model, world, settle, total } = await start();
    await world.ok(['new', '-n', 'a', '--prompt', 'task [[hold limit]]', agent]);
    await world.ok(['send', 'a', 'next']);
    await until('the turn to begin', () => model.holding.has('limit'));
    model.limit = { form, until: Date.now() + 10_000 };
    model.release('limit');
    const retryAt = await until('its time', async () => (await world.session('a')).retryAt);
    assert.ok(Math.abs(Date.parse(retryAt) - model.limit.until) < 5000, retryAt);
    await settle();
    const { prompts } = model.turns.at(-1);
    assert.equal([prompts.filter((text) => text.includes('task [[')).length, prompts.at(-1)], [sent, 'next']);
    assert.is(model.reported.filter(({ isTurn }) => isTurn).length, 2);
    assert.equal([(await world.session('a')).retryAt, await world.json(['inbox', '--json'])], [null, []]);
    assert.is((await total()).equivalent, equivalent);
  });
}

test.run();
