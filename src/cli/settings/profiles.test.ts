import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commented, failureOf, samplePath } from '../../../fixtures/settings/index.ts';
import { importProfiles } from '../../config/importing/import.ts';

const test = tests('profile commands');

test('list shows every profile, and leaves out an untrusted file with a warning', async () => {
  const world = new World({ settings: commented });
  world.write('sandbox.toml', '[profiles.planted]');
  const { stdout, stderr } = await world.sandmux(['profile', 'list']);
  assert.match(stdout, /^default \* +restricted/m);
  assert.match(stdout, /^work +api +restricted/m);
  assert.not.match(stdout, 'planted');
  assert.match(stderr, 'sandmux trust');
});

test('show says where each value came from', async () => {
  const world = new World({ git: false, settings: commented });
  const text = await world.ok(['profile', 'show', 'api']);
  assert.match(text, /^disk +built-in coding +2GB$/m);
  assert.match(text, /^timeout +user work +90m$/m);
  assert.match(text, /^git +default +read-only$/m);
  const { name, settings, sources } = await world.json(['profile', 'show', 'api', '--json']);
  assert.equal([name, settings.memory, sources.allowed_domains], ['work', 2048, 'user [sandbox] + built-in coding']);
});

test('import prints YAML profiles as TOML that sandmux reads', async () => {
  const world = new World({ git: false });
  world.write(world.settingsFile, await world.ok(['profile', 'import', samplePath('profiles.yaml')]));
  const { settings: data } = await world.json(['profile', 'show', 'data', '--json']);
  assert.equal(
    [data.disk, data.allowed_domains, data.allowed_ports, data.max_processes, data.timeout],
    [4096, ['warehouse.example'], [5432], 40, 900],
  );
  assert.equal((await world.json(['profile', 'show', 'reader', '--json'])).settings.disallowed_tools, [
    'Write',
    'Edit',
  ]);
});

test("import --save adds the matchers of Claude's settings as roles", async () => {
  const world = new World({ git: false, settings: commented });
  await world.ok(['profile', 'import', samplePath('settings.local.json'), '--save']);
  assert.ok(world.read(world.settingsFile).startsWith(commented));
  const front = await world.json(['profile', 'show', 'front', '--json']);
  assert.equal([front.name, front.settings.disk], ['back-front', 256]);
  const ops = await world.json(['profile', 'show', 'ops', '--json']);
  assert.equal([ops.settings.network, ops.warnings], ['denied', []]);
});

test('import --save says when a profile was there already', async () => {
  const world = new World({ git: false, settings: '[profiles.data]\ndisk = 1\n' });
  const { stderr } = await world.sandmux(['profile', 'import', samplePath('profiles.yaml'), '--save']);
  assert.equal(stderr.match(/\w+ was there already/g), ['data was there already']);
});

for (const [text, expected] of [
  ['profile: a\nsandbox:\n  maxProceses: 3', 'Did you mean "max_processes"?'],
  ['profile: a\nsandbox:\n  network: off', 'f: a.network is "off"'],
  ['```yaml\nprofile: a\n```', 'Remove the ``` lines'],
  ['profile: a', 'sandbox is missing'],
  ['profile: a\nsandbox:\n  disk: 1\n  disk: 2', 'f:4: this is not valid YAML'],
  ['{\n"hooks": {', 'f:2: this is not valid JSON'],
  ['{"hooks": {"SubagentStart": [{"matcher": "qa.+", "sandbox": {}}]}}', 'is a pattern'],
  ['{"hooks": {}}', 'f holds no profile'],
  ['['.repeat(100_000), 'more than 32 deep'],
]) {
  test(`import refuses with: ${expected}`, async () => {
    assert.match(await failureOf(() => importProfiles({ file: 'f', text })), expected);
  });
}

test.run();
