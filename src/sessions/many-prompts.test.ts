import fc from 'fast-check';
import { setTimeout as delay } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { seeded, tests, World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import { findSession } from '../records/list.ts';
import { sendPrompt } from './prompts.ts';

const test = tests('many prompts');

/** The pauses are the test's input: they make prompts come while the agent starts, works, idles and is typed to. */
async function sendAtRandomMoments(world, prompts, longestPauseMs) {
  const pauses = fc.sample(fc.noBias(fc.nat(longestPauseMs)), seeded(prompts.length));
  for (const [index, prompt] of prompts.entries()) {
    await sendPrompt(world.env, findSession(world.env, 'a'), prompt);
    await delay(pauses[index]);
  }
  await world.ok(['wait', 'a', '--timeout', '300']);
}

test('200 prompts at random moments reach a stand-in once and in order', async () => {
  const world = new World();
  const standIn = installStandIn(world, 'codex');
  const shapes = fc.record({ text: fc.stringMatching(/^[ -Z\n]{0,60}$/), work: fc.nat(30) });
  const prompts = fc.sample(shapes, seeded(200)).map(({ text, work }, n) => `${n} ${text} [[work ${work}]]`);
  await world.ok(['new', '-n', 'a', 'codex']);
  await sendAtRandomMoments(world, prompts, 300);
  assert.equal(standIn.prompts(), prompts);
  assert.equal(standIn.events('stray'), []);
});

for (const agent of ['claude', 'codex']) {
  test(`10 prompts, one of 100 KB, reach the real ${agent} once and in order`, async () => {
    const model = await startModelServer();
    const world = new World({ realAgents: true, env: model.env, settings: model.settings });
    const big = Array.from({ length: 2500 }, (_, line) => `line ${line} of a very long prompt, with é and 😀`).join(
      '\n',
    );
    const prompts = [
      ...['plain', 'two\nlines', 'slow [[run sleep 1]]', '1', 'ends in a backslash \\', 'look at @README.md'],
      ...['"$HOME" `id` #{pane_id} 漢字', '- a\n\n- list\n- of\n- five lines', big, 'last'],
    ];
    await world.ok(['new', '-n', 'a', agent]);
    await sendAtRandomMoments(world, prompts, 1200);
    // Claude puts a long paste between tags of its own.
    const bare = (text) => text.replace(/<\/?pasted_content[^>]*>/g, '').trim();
    const firstRequests = model.turns.filter(({ results }) => results.length === 0);
    assert.equal(
      firstRequests.map(({ prompt }) => bare(prompt).slice(0, 80)),
      prompts.map((text) => text.slice(0, 80)),
    );
    assert.ok(bare(firstRequests[8].prompt) === big);
  });
}

test.run();
