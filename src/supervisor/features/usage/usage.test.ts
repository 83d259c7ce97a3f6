import { calcPrice } from '@pydantic/genai-prices';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { asking, callingWorld } from '../../../../fixtures/model-server/caller.ts';
import { sumOf } from '../../../../fixtures/model-server/index.ts';

const test = tests('counting tokens in the broker');
const COUNTED = { equivalent: false, incomplete: false };

const turn = async (world, text, status = 'idle') => {
  await world.ok(['send', 'a', text]);
  assert.is(await world.ok(['wait', 'a', '--for', status, '--timeout', '60']), status);
};
const priceOf = (reported) => {
  const prices = reported.map(
    ({ inputTokens, outputTokens: output_tokens, cacheReadTokens: cache_read_tokens, model }) =>
      calcPrice({ input_tokens: inputTokens + cache_read_tokens, cache_read_tokens, output_tokens }, model),
  );
  return Number(prices.reduce((sum, { total_price }) => sum + total_price, 0).toFixed(8));
};

test("counts equal the mock's for each API, streamed or not, compressed or not, and cut off", async () => {
  const { model, world } = await callingWorld();
  const google = (stream) => (stream ? ':streamGenerateContent?alt=sse' : ':generateContent');
  const APIS = {
    messages: () => ['/v1/messages?beta=true', { messages: [] }],
    responses: () => ['/v1/responses', { input: [] }],
    chat: () => ['/v1/chat/completions', { messages: [] }],
    gemini: (stream, name) => [`/v1beta/models/${name}${google(stream)}`, { contents: [] }],
    assist: (stream) => [`/v1internal${google(stream)}`, { request: { contents: [] } }],
  };
  const curl = (path, body) =>
    `curl -s --compressed -H "Authorization: Bearer $OPENAI_API_KEY" '${model.url}${path}' -d '${JSON.stringify(body)}'`;
  for (const cutOff of [false, true]) {
    for (const encoding of [undefined, 'gzip', 'br']) {
      model.transport = { encoding, cutOff };
      const calls = Object.entries(APIS).flatMap(([api, request]) =>
        (cutOff ? [true] : [true, false]).map((stream) => {
          const name = [api, stream, encoding, cutOff].join('-');
          const [path, body] = request(stream, name);
          return curl(path, { ...body, stream, model: name });
        }),
      );
      const input = [...calls, curl('/v1/messages/count_tokens', {}), 'true'].join('\n');
      await world.ok(['run', '-s', 'codex'], { input });
    }
  }
  // OpenAI's two APIs report nothing before the end of a stream.
  assert.is(model.reported.length, 3 * 10 + 3 * 3);
  const { models, total, sessions } = await world.json(['usage', '--json']);
  const byName = (entries) => Object.fromEntries(entries.map(([name, tokens]) => [name, sumOf([tokens])]));
  assert.equal(
    byName(models.map(({ model, usage }) => [model, usage])),
    byName([...model.reported.map((one) => [one.model, one]), ['unknown', sumOf([])]]),
  );
  assert.equal(total, { ...sumOf(model.reported), costUsd: null, equivalent: false, incomplete: true });
  assert.equal(sessions.map(({ usage }) => usage.incomplete).sort(), [false, false, false, true, true, true]);
});

test('usage is priced, shown, and outlasts restart, stop and rm', async () => {
  const { model, world } = await callingWorld();
  const expected = () => ({ ...sumOf(model.reported), costUsd: priceOf(model.reported), ...COUNTED });
  await world.ok(['new', '-n', 'a', 'codex']);
  assert.equal((await world.session('a')).usage, expected());
  await turn(world, asking('one'));
  assert.equal((await world.session('a')).usage, expected());
  await world.ok(['restart', 'a']);
  await turn(world, asking('two', 'gpt-5-mini'));
  assert.equal((await world.session('a')).usage, expected());

  const terminal = await world.dashboard();
  await terminal.sees(/○ idle .* \$0\.000\d+ *\n[^]*858 tokens, \$0\.000\d+/);
  await terminal.press('v');
  await terminal.sees(/Tokens +203 input · 46 output · 609 cache read · 0 cache write\s+Cost +\$0\.000/);
  await world.ok(['stop', 'a']);
  assert.equal((await world.session('a')).usage, expected());
  await world.ok(['rm', '--force', 'a']);
  const { total, sessions, projects } = await world.json(['usage', '--json', '--since', '1h']);
  assert.equal([total, projects], [expected(), [{ project: world.project, usage: expected() }]]);
  assert.equal([sessions[0].name, ...sessions[0].models.map((one) => one.model)], ['a', 'gpt-5', 'gpt-5-mini']);
  assert.match(
    await world.ok(['usage']),
    /^a \(removed\) +203 +46 +609 +0 +\$0\.000[^]*^~\/project +203[^]*^gpt-5-mini +102/m,
  );
});

test('usage takes a time or a date, and reads past a damaged file', async () => {
  const world = new World({ git: false });
  const usage = (...args) => world.sandmux(['usage', ...args]);
  assert.equal(await usage(), { code: 0, stdout: '', stderr: 'sandmux: no tokens have been counted yet.\n' });
  const row = (at, more) => ({ ...sumOf([]), inputTokens: 1500, costUsd: 2, model: 'm', at, ...more });
  const rows = [row('2020-06-15T12:00:00Z'), row(new Date().toISOString(), { equivalent: true, unpriced: true })];
  world.write(join(world.stateDir, 'usage/a.json'), JSON.stringify({ version: 1, id: 'a', project: '/p', rows }));
  world.write(join(world.stateDir, 'usage/b.json'), '{');
  const all = await usage('--since', '2020-06-01');
  assert.match(all.stdout, /^\(1 run\) +3k .* ~\$4\.00\+\n[^]*^~ includes a subscription.*\n\+ leaves out/m);
  assert.match(all.stderr, 'b.json is damaged, and is left out');
  assert.match((await usage('--since', '7d')).stdout, /^total +1\.5k /m);
  for (const since of ['yesterday', '7', '2026-02-31']) {
    const { code, stderr } = await usage('--since', since);
    assert.equal([code, stderr.includes('such as 12h or 7d')], [2, true], stderr);
  }
  assert.equal(readdirSync(join(world.stateDir, 'usage')).sort(), ['a.json', 'b.json']);
});

test('max_tokens and max_cost pause a session with its queue, until they are raised', async () => {
  const { world, standIn } = await callingWorld('max_tokens = 600\nmax_cost = 0.001\n');
  assert.match(await world.ok(['plan', 'codex']), /limits +600 tokens, \$0\.001\n/);
  await world.ok(['new', '-n', 'a', 'codex']);
  await turn(world, asking('one'));
  await world.ok(['send', 'a', asking('two')]);
  await turn(world, 'three', 'paused');
  const inbox = async () => (await world.json(['inbox', '--json'])).map(({ kind, detail }) => `${kind}: ${detail}`);
  assert.equal(await inbox(), ['limit: max_tokens limit of 600 reached: it has used 858 tokens']);
  assert.is(standIn.prompts().length, 2);
  for (const [args, message] of [
    [['--max-tokens', '700'], 'would still be over its max_tokens limit'],
    [['--max-tokens', '1.5'], 'Give a whole number above zero'],
    [['--max-tokens', '1,5'], 'Give a whole number above zero'],
    [['--max-cost', 'lots'], 'Give US dollars above zero'],
  ]) {
    assert.match((await world.sandmux(['continue', 'a', ...args])).stderr, message);
  }
  assert.is(await world.ok(['continue', 'a', '--max-tokens', '50,000']), 'a goes on with max_tokens 50,000');
  await turn(world, asking('four'), 'paused');
  assert.equal(await inbox(), ['limit: max_cost limit of $0.001 reached: it has spent $0.0012']);
  assert.is(await world.ok(['continue', 'a']), 'a goes on with max_cost $0.01');
  await turn(world, asking('five', 'home-made'));
  const { usage, warnings } = await world.session('a');
  assert.is(usage.costUsd, null);
  assert.match(warnings.join(), 'max_cost is not enforced for the model home-made, whose price is unknown');
  assert.is(standIn.prompts().length, 5);
});

test('run exits with 125 at max_tokens, and limits that cannot count an agent say so', async () => {
  const { world } = await callingWorld('max_tokens = 100\nmax_cost = 5\n');
  const { code, stderr } = await world.sandmux(['run', '-s', 'codex'], { input: './ask gpt-5; sleep 60' });
  assert.equal([code, stderr], [125, 'sandmux: max_tokens limit of 100 reached: it has used 426 tokens\n']);
  assert.is((await world.json(['usage', '--json'])).total.inputTokens, 101);
  const { findings } = await world.json(['profile', 'test', '--json']);
  assert.equal(
    findings.filter(({ detail }) => detail.includes('made-up use')).map(({ promise, result }) => [promise, result]),
    [
      ['max_tokens = 100', 'watchdog'],
      ['max_cost = 5', 'watchdog'],
    ],
  );
  await world.ok(['config', 'set', 'sandbox.hide_keys', 'false']);
  assert.match((await world.sandmux(['plan', 'opencode'])).stderr, 'max_tokens is not enforced for opencode');
  assert.not.match((await world.sandmux(['plan', 'codex'])).stderr, 'not enforced');
});

test.run();
