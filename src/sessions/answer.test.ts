import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import { findSession } from '../records/list.ts';

const test = tests('answer');
const KEY = 'sk-ant-api03-a-key-that-the-agent-repeats';

function saving(text: string): string {
  return `[[save ${JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text }] } })}]]`;
}

test('it prints the last reply in every state of a session, and the state has its start', async () => {
  const world = new World({ env: { ANTHROPIC_API_KEY: KEY } });
  installStandIn(world, 'claude');
  await world.ok(['new', '-n', 'a', 'claude']);
  await world.untilStatus('a', 'idle');
  assert.match((await world.sandmux(['answer', 'a'])).stderr, /no reply.*\n.*sandmux logs a/);

  await world.ok(['send', 'a', saving(`## Done\n\n- **All** of ${KEY}`)]);
  await world.ok(['wait', 'a']);
  const answer = `## Done\n\n- **All** of ${'*'.repeat(KEY.length)}`;
  assert.equal(await world.json(['answer', 'a', '--json']), { session: 'a', answer, final: true });
  const line = await until('the reply in the state', () => findSession(world.env, 'a').state.reply);
  assert.is(line, `Done All of ${'*'.repeat(KEY.length)}`);

  await until('a hibernation', async () => (await world.sandmux(['hibernate', 'a'])).code === 0);
  assert.is(await world.ok(['answer', 'a']), answer);
  assert.is((await world.session('a'))?.hibernated, true);

  await world.ok(['send', 'a', '[[save {"type":"user","message":{"content":"more"}}]] [[hold never]]']);
  const overtaken = await until('a warning', async () => (await world.sandmux(['answer', 'a'])).stderr);
  assert.match(overtaken, 'an earlier one');
  await world.ok(['stop', 'a']);
  assert.is(await world.ok(['answer', 'a']), answer);
  assert.ok((await world.logs('a')).startsWith(`${answer}\n\n> more\n\n--- the screen ---\n`));
  assert.match(await world.ok(['logs', 'a', '--screen']), /^Stand-in for claude/);

  const summary = join(world.stateDir, 'files', readdirSync(join(world.stateDir, 'files'))[0] ?? '', 'launch.json');
  world.write(summary, JSON.stringify({ ...JSON.parse(world.read(summary)), transcript: undefined }));
  assert.is(await world.ok(['answer', 'a']), answer, 'for a session that 0.1.0 started');
});

test('a command with no transcript gets an error that points to the logs', async () => {
  const world = new World();
  await world.ok(['new', '-n', 'a', 'cat']);
  await world.ok(['stop', 'a']);
  const { code, stdout, stderr } = await world.sandmux(['answer', 'a']);
  assert.equal([code, stdout], [1, '']);
  assert.match(stderr, /no transcript.*\n.*sandmux logs a/);
});

test.run();
