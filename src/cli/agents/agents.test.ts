import { symlinkSync } from 'node:fs';
import { parse } from 'toml';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('the agent commands');

const SETTINGS = `default_agent = "mine"
[agents.claude]
working_pattern = 'esc to "stop"'
[agents.glm]
extends = "claude"
[agents.mine]
command = "mine"
tested_version = "1.9.0"
`;

test('list says where each entry is from, and which programs are there', async () => {
  const world = new World({ settings: SETTINGS, git: false });
  const mine = world.program('mine', 'true');
  const text = await world.ok(['agent', 'list']);
  assert.match(text, /^claude +Claude Code +built-in, changed +[\d.]+ /m);
  assert.match(text, /^pi +Pi +built-in +[\d.]+ +not installed$/m);
  assert.match(text, /^glm +glm +extends claude /m);
  assert.match(text, new RegExp(`^mine \\* +mine +own +1.9.0 +${mine}$`, 'm'));
});

test('show prints the entry as TOML, with the source of each key that is not built in', async () => {
  const world = new World({ settings: SETTINGS, git: false });
  const [text, { entry, sources }] = await Promise.all([
    world.ok(['agent', 'show', 'GLM']),
    world.json(['agent', 'show', 'glm', '--json']),
  ]);
  assert.equal(JSON.parse(JSON.stringify(parse(text))), { agents: { glm: entry } });
  assert.equal([entry.command, entry.working_pattern], ['claude', 'esc to "stop"']);
  assert.equal([sources.command, sources.working_pattern, sources.extends], ['built-in claude', 'user claude', 'user']);
});

test('test refuses an unknown agent, and one that it cannot point at a mock', async () => {
  const world = new World({ settings: SETTINGS, git: false });
  const [unknown, unmocked] = await Promise.all([
    world.sandmux(['agent', 'test', 'claud']),
    world.sandmux(['agent', 'test']),
  ]);
  assert.equal([unknown.code, unmocked.code], [2, 1]);
  assert.match(unknown.stderr, 'Did you mean "claude"');
  assert.match(unmocked.stderr, /point mine at a mock.*\n.*\[agents\.mine\] set base_url_variable, or put \{url\}/);
});

test('doctor suggests the test for a newer version, and runs no agent on the host', async () => {
  const world = new World({ settings: SETTINGS, git: false });
  for (const engine of ['podman', 'docker']) world.program(engine, 'exit 1');
  world.program('mine', 'touch ~/ran; echo "mine v1.10.0"');
  for (const [name, version] of Object.entries({ pi: '999.0.0', qwen: '0.0.1' })) {
    world.write(`../node_modules/@maker/${name}/package.json`, JSON.stringify({ version }));
    symlinkSync(world.write(`../node_modules/@maker/${name}/dist/cli.js`, '', 0o755), `${world.bin}/${name}`);
  }
  const { checks } = await world.json(['doctor', '--json']);
  const { mine, pi, qwen } = Object.fromEntries(checks.map((check) => [check.name, check]));
  assert.match(mine.detail, /is 1\.10\.0, and its entry was tested on 1\.9\.0$/);
  assert.match(mine.cure, /sandmux agent test mine$/);
  assert.match(pi.cure, /sandmux agent test pi$/);
  assert.equal([qwen.status, qwen.cure], ['ok', undefined]);
  assert.not.match(await world.sh('ls ~'), 'ran');
});

test.run();
