import * as assert from 'uvu/assert';
import { tests, until } from '../../../../fixtures/harness/index.ts';
import { assertStaysAwake } from '../../../../fixtures/hibernation.ts';
import { asking, callingWorld } from '../../../../fixtures/model-server/caller.ts';
import { findSession } from '../../../records/list.ts';
import { queuePrompt, sendPrompt } from '../../../sessions/prompts.ts';

const test = tests("providers' limits");
const HOUR = 3_600_000;
const wordsOf = (standIn) => standIn.prompts().map((prompt) => prompt.split(' ')[0]);

test('sessions that share a key wait together, and come back by themselves one after another', async () => {
  const { model, world, standIn } = await callingWorld();
  const session = (name) => findSession(world.env, name);
  for (const name of 'abc') await world.ok(['new', '-n', name, '--prompt', asking('first'), 'codex']);
  for (const name of 'abc') await world.ok(['wait', name]);
  const arrivals = [];
  model.http.on('request', () => arrivals.push(Date.now()));

  await world.ok(['send', 'a', `a1 [[hold go]] ${asking('')}`]);
  queuePrompt(world.env, session('a').id, 'a2');
  await until('the turn to begin', () => wordsOf(standIn).includes('a1'));
  // The limit starts with the request, however long that takes to come.
  model.http.prependOnceListener('request', () => (model.limit = { form: 'usage limit', until: Date.now() + 10_000 }));
  world.write('go', '');
  await until('a to wait', () => session('a').state.failedTurn);
  for (const name of 'bc') await sendPrompt(world.env, session(name), asking(name));
  await until('all to have a time', () => [...'abc'].every((name) => session(name).state.retryAt));
  const retryAt = Math.ceil(model.limit.until / 1000) * 1000;
  assert.equal(
    [...'abc'].map((name) => [session(name).state.status, Date.parse(session(name).state.retryAt)]),
    ['waiting', 'idle', 'idle'].map((status) => [status, retryAt]),
  );

  const ends = await Promise.all([...'abc'].map((name) => world.json(['wait', name, '--json', '--timeout', '60'])));
  for (const { status, retryAt } of ends) assert.equal([status, retryAt], ['idle', null]);
  assert.equal(wordsOf(standIn).slice(3).sort(), ['a1', 'a1', 'a2', 'b', 'c']);
  const [, ...returns] = arrivals;
  assert.is(returns.length, 3);
  assert.ok(returns[0] >= retryAt, 'one came back early');
  assert.ok(returns[1] - returns[0] >= 1000 && returns[2] - returns[1] >= 1000, `they came together: ${returns}`);
  assert.equal(await world.json(['inbox', '--json']), []);
});

test('a long limit shows its time, lasts through a restart, and ends for all once a turn gets through', async () => {
  const { model, world, standIn } = await callingWorld();
  await world.ok(['new', '-n', 'b', '--prompt', asking('first'), 'codex']);
  await world.ok(['wait', 'b']);
  model.limit = { form: 'unified reset', until: Math.ceil(Date.now() / 1000) * 1000 + HOUR };
  const retryAt = new Date(model.limit.until).toISOString();
  const time = new Date(retryAt).toTimeString().slice(0, 5);
  await world.ok(['new', '-n', 'a', '--prompt', asking('a1'), 'codex']);
  assert.is((await world.json(['wait', 'a', '--for', 'waiting', '--json'])).retryAt, retryAt);
  await world.ok(['send', 'b', asking('b1')]);
  const { code, stderr } = await world.sandmux(['wait', 'a', '--timeout', '0']);
  assert.equal([code, stderr], [124, `sandmux: timed out: a is still waiting (rate limit until ${time})\n`]);
  assert.match((await world.json(['inbox', '--json']))[0].detail, `It goes on by itself at ${time}.`);
  const terminal = await world.dashboard();
  await terminal.sees(new RegExp(`○ idle .* rate limit until ${time} *\\n.*\\? waiting .* rate limit until ${time}`));

  assert.is((await world.json(['stop', 'a', '--json']))[0].retryAt, null);
  await world.ok(['restart', 'a']);
  assert.is((await world.json(['wait', 'a', '--for', 'waiting', '--json'])).retryAt, retryAt);
  await world.ok(['new', '-n', 'other', '--prompt', 'o1', 'codex'], { env: { OPENAI_API_KEY: 'sk-another-fake-key' } });
  assert.is(await world.ok(['wait', 'other']), 'idle');

  model.limit = undefined;
  await world.ok(['continue', 'a']);
  for (const name of 'ab') assert.is(await world.ok(['wait', name, '--timeout', '60']), 'idle');
  assert.equal(wordsOf(standIn), ['first', 'a1', 'o1', 'a1', 'b1']);

  model.limit = { form: 'retry info', until: Date.now() + HOUR };
  await world.ok(['send', 'a', asking('a2')]);
  await world.ok(['wait', 'a', '--for', 'waiting']);
  await world.ok(['rm', '--force', 'a']);
  model.limit = undefined;
  for (const text of ['b2', 'b3']) await world.ok(['send', 'b', asking(text)]);
  await until('b to be held', () => findSession(world.env, 'b').state.retryAt);
  await assertStaysAwake(world, "it waits for a provider's limit", 'b');
  assert.is(await world.ok(['continue', 'b']), 'b tries its next prompt now');
  assert.is(await world.ok(['wait', 'b', '--timeout', '60']), 'idle');
  assert.equal(wordsOf(standIn).slice(5), ['a2', 'b2', 'b3']);
});

test('a provider that keeps saying "soon" is tried five times more, and then the turn has failed', async () => {
  const { model, world, standIn } = await callingWorld();
  model.http.prependListener('request', () => (model.limit = { form: 'retry-after', until: Date.now() + 1000 }));
  await world.ok(['new', '-n', 'a', '--prompt', asking('a1'), 'codex']);
  const { code, stderr } = await world.sandmux(['wait', 'a', '--timeout', '60']);
  assert.equal([code, wordsOf(standIn).length], [1, 6], stderr);
  assert.match(stderr, 'the turn of a failed. A rate or usage limit was reached');
});

test.run();
