import { readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { engineWorld } from '../../../fixtures/engines/index.ts';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { tryAgent } from '../../../fixtures/model-server/trials.ts';
import { SHIPPED } from '../../agents/shipped.ts';

const test = tests('agent test, on the real agents');

/** Nothing that passes waits for it, and the machine may be busy. */
const PATIENT = ['--timeout', '120'];

const UNCLAIMED = {
  gemini: ['instruction'],
  opencode: ['instruction'],
  copilot: ['instruction'],
  pi: ['yolo', 'waiting'],
};

async function assertPasses(world, agent, ...args) {
  const { code, exceptions, text, runtime } = await tryAgent(world, agent, ...PATIENT, ...args);
  const expected = Object.fromEntries((UNCLAIMED[agent] ?? []).map((claim) => [claim, 'not claimed']));
  assert.equal([code, exceptions], [0, expected], text);
  return runtime;
}

const tested = Object.keys(SHIPPED).filter((name) => SHIPPED[name].tested_version);

for (const agent of tested) {
  test(`${agent} does all that its entry says`, () => assertPasses(new World({ realAgents: true }), agent));
}

test('each entry names the version that these tests run', () => {
  const { dependencies } = JSON.parse(
    readFileSync(new URL('../../../fixtures/programs/package.json', import.meta.url)),
  );
  for (const agent of tested) {
    assert.is(SHIPPED[agent].tested_version, dependencies[SHIPPED[agent].install.split(' ').at(-1)], agent);
  }
});

test('Continue, which is not built in, passes with the blocks of the manual as its settings', async () => {
  const manual = readFileSync(new URL('../../../docs/custom-agents.md', import.meta.url), 'utf8');
  const example = manual.split(/^## /m).find((section) => section.startsWith('An example, step by step'));
  const settings = [...example.matchAll(/^```toml\n([^]*?)^```/gm)].map(([, block]) => block).join('');
  assert.not.match(settings, 'extends');
  await assertPasses(new World({ realAgents: true, settings }), 'cn');
});

test.asRoot("the agent of an image is tried in the user's own rootless Podman", async () => {
  assert.is(await assertPasses(await engineWorld('rootless-podman'), 'claude', '--runtime', 'podman'), 'podman');
});

test.run();
