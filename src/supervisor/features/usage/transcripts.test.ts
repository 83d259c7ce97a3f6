import { appendFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../../fixtures/stand-in/index.ts';
import { findSession } from '../../../records/list.ts';

const test = tests('counting tokens from transcripts');

function line(id, output_tokens, { text = 'Hello', timestamp = new Date().toISOString() } = {}) {
  const message = { id, model: 'claude-sonnet-4-5', content: [{ text }], usage: { input_tokens: 1, output_tokens } };
  return `${JSON.stringify({ message, timestamp })}\n`;
}

test('each request counts once and for its own session, and no link is followed', async () => {
  const world = new World({ settings: '[sandbox]\nhide_keys = false\n' });
  installStandIn(world, 'claude');
  for (const name of ['a', 'b']) await world.ok(['new', '-n', name, 'claude']);
  const [home] = readdirSync(join(world.dataDir, 'homes')).filter((name) => !name.endsWith('.lock'));
  const folder = join(world.dataDir, 'homes', home, 'home/.claude/projects/p');
  const [a, b] = ['a', 'b'].map((name) => join(folder, findSession(world.env, name).state.conversation.id));
  const afterTurn = async (name) => {
    await world.ok(['send', name, 'go']);
    const { usage } = await world.json(['wait', name, '--json']);
    return [usage.inputTokens, usage.outputTokens];
  };
  mkdirSync(`${a}/subagents`, { recursive: true });
  const last = line('3', 40);
  const old = line('old', 9000, { timestamp: '2020-01-01T00:00:00Z' });
  writeFileSync(`${a}.jsonl`, `${old}${line('1', 5)}{"broken\n${line('1', 10)}${line('1', 10)}${last.slice(0, 50)}`);
  writeFileSync(`${a}/subagents/agent-1.jsonl`, line('2', 20, { text: 'x'.repeat(1e6) }));
  symlinkSync(world.write('../outside.jsonl', line('outside', 7000)), `${a}/subagents/agent-2.jsonl`);
  await world.sh(`mkfifo ${a}/subagents/agent-3.jsonl`);
  writeFileSync(`${b}.jsonl`, line('4', 500));
  assert.equal(await afterTurn('a'), [2, 30]);
  assert.equal(await afterTurn('b'), [1, 500]);
  appendFileSync(`${a}.jsonl`, last.slice(50));
  assert.equal(await afterTurn('a'), [3, 70]);

  await world.ok(['restart', 'a']);
  appendFileSync(`${a}.jsonl`, line('3', 40) + line('5', 100));
  assert.equal(await afterTurn('a'), [4, 170]);
  const { total } = await world.json(['usage', '--json']);
  assert.equal([total.outputTokens, total.costUsd, total.equivalent], [670, (5 * 3 + 670 * 15) / 1e6, true]);
});

test('an agent whose transcript cannot be read has unknown usage', async () => {
  const world = new World({ settings: '[sandbox]\nhide_keys = false\n' });
  installStandIn(world, 'opencode');
  await world.ok(['new', '-n', 'a', '--prompt', 'go', 'opencode']);
  const { usage } = await world.json(['wait', 'a', '--json']);
  assert.equal([usage.costUsd, usage.incomplete], [null, true]);
  assert.match(await world.ok(['usage']), /^a +\? +\? +\? +\? +unknown$/m);
});

test.run();
