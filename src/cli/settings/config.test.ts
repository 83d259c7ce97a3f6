import { existsSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { commented } from '../../../fixtures/settings/index.ts';

const test = tests('config and trust');
const INSTRUCTION = 'sandbox.custom_instruction';
const OPEN = '[sandbox]\nnetwork = "open"\n';

const get = (world, ...args) => world.json(['config', 'get', '--json', ...args]);

test('set writes each kind of value as a person would', async () => {
  const world = new World({ git: false });
  for (const args of [
    ['defaultAgent', 'Codex'],
    [INSTRUCTION, '--be brief'],
    ['sandbox.setup', 'true'],
    ['sandbox.check', 'false'],
    ['sandbox.disk', '2GB'],
    ['sandbox.yolo', 'false'],
    ['sandbox.allowed-ports', '22,8080'],
    ['sandbox.allowed_domains', '["a.example", "*.b.example"]'],
    ['profiles.back.max_processes', '9'],
    ['agents.claude.args', '--model', 'opus'],
  ]) {
    await world.ok(['config', 'set', ...args]);
  }
  assert.is(
    world.read(world.settingsFile),
    `default_agent = "codex"

[sandbox]
custom_instruction = "--be brief"
setup = "true"
check = false
disk = "2GB"
yolo = false
allowed_ports = [22, 8080]
allowed_domains = ["a.example", "*.b.example"]

[profiles.coding]
max_processes = 9

[agents.claude]
args = ["--model", "opus"]
`,
  );
});

test('text from stdin survives byte for byte', async () => {
  const world = new World({ git: false, settings: commented });
  for (const input of ['false', `\n"""\r\n'''\\ \x7f😀\r${'long line\n'.repeat(20_000)}"`]) {
    await world.ok(['config', 'set', INSTRUCTION, '-'], { input });
    assert.ok((await world.sandmux(['config', 'get', INSTRUCTION])).stdout === `${input}\n`);
  }
});

test('get falls back to what is inherited', async () => {
  const world = new World({ git: false, settings: commented });
  assert.is(await get(world, 'profiles.api.timeout'), '90m');
  await world.ok(['config', 'unset', 'profiles.api.timeout']);
  assert.is(await get(world, 'profiles.work.timeout'), 3600);
  assert.is(await get(world, 'sandbox.timeout'), null);
  assert.is(await world.ok(['config', 'get', 'sandbox.allowed_domains']), 'docs.example\n*.corp.example');
});

test('set and unset take a role, and name its profile', async () => {
  const world = new World({ git: false });
  const set = await world.sandmux(['config', 'set', 'profiles.qa.timeout', '5m']);
  assert.match(set.stderr, 'qa is a role of review, so this means profiles.review.timeout');
  assert.match(world.read(world.settingsFile), '[profiles.review]');
  assert.match((await world.sandmux(['config', 'unset', 'profiles.qa'])).stderr, 'this means profiles.review');
  assert.not.match(world.read(world.settingsFile), 'review');
});

test('check notes a mount that does not exist, once', async () => {
  const world = new World({
    git: false,
    settings: '[sandbox]\nmounts = ["~/nope", "~"]\noptional_mounts = ["~/gone"]',
  });
  const { warnings } = await world.json(['config', 'check', '--json']);
  assert.is(warnings.length, 1);
  assert.match(warnings[0], 'the mount ~/nope does not exist');
});

test('a wrong call exits with 2, says the cure and saves nothing', async () => {
  const world = new World({ git: false });
  for (const [args, cure, input] of [
    [['network', 'open'], 'Write sandbox.network or profiles.NAME.network.'],
    [['sandbox.network=open'], 'in place of the "=": sandbox.network open'],
    [['sandbox.network'], 'needs a value'],
    [['sandbox.image', 'Bad Name'], 'no space in it'],
    [['sandbox.timout', '5'], 'Did you mean "timeout"?'],
    [[INSTRUCTION, 'two', 'words'], 'Put the value in quotes.'],
    [[INSTRUCTION, '-'], 'NUL', 'a\0b'],
    [[INSTRUCTION, '-'], 'not UTF-8', Buffer.from('é', 'latin1')],
  ]) {
    const { code, stderr } = await world.sandmux(['config', 'set', ...args], { input });
    assert.is(code, 2);
    assert.match(stderr, cure);
  }
  assert.not.ok(existsSync(world.settingsFile));
});

test('30 sets at once lose nothing', async () => {
  const world = new World({ git: false, settings: commented });
  const names = Array.from({ length: 30 }, (_, index) => `p${index}`);
  await Promise.all(names.map((name) => world.ok(['config', 'set', `profiles.${name}.description`, name])));
  const text = world.read(world.settingsFile);
  assert.ok(text.startsWith(commented));
  for (const name of names) assert.match(text, `[profiles.${name}]\ndescription = "${name}"\n`);
});

test('check shows what an untrusted file would change, and trust without a terminal accepts it', async () => {
  const world = new World();
  const file = world.write('sandbox.toml', OPEN);
  assert.match((await world.sandmux(['config', 'set', 'sandbox.cpus', '1', '--project'])).stderr, 'sandmux trust');
  assert.match(await world.ok(['config', 'check']), /not trusted.*\n {2}sandbox.network = "open" \(was "restricted"\)/);
  assert.match(await world.ok(['trust']), 'sandbox.network = "open"');
  assert.equal((await world.json(['config', 'check', '--json'])).files, [{ file, origin: 'project', trusted: true }]);

  world.write('sandbox.toml', `${OPEN}disk = "much"`);
  const { code, stderr } = await world.sandmux(['config', 'check']);
  assert.is(code, 2);
  assert.match(stderr, 'sandbox.toml:3: sandbox.disk is "much"');
});

test('a launch fails until the file is trusted, and again once it has changed', async () => {
  const world = new World();
  const plan = ['plan', '--json', 'true'];
  world.write('sandbox.toml', OPEN);
  const { code, stderr } = await world.sandmux(plan);
  assert.is(code, 2);
  assert.match(stderr, 'sandmux trust');
  await world.ok(['trust']);
  assert.is((await world.json(plan)).network.mode, 'open');
  world.write('sandbox.toml', `${OPEN}# Changed.\n`);
  assert.is((await world.sandmux(plan)).code, 2);
});

test('trust on a terminal asks first', async () => {
  const world = new World();
  world.write('sandbox.toml', OPEN);
  for (const [answer, outcome] of [
    ['n', '[exit 1]'],
    ['y', '[exit 0]'],
  ]) {
    const terminal = await world.terminal(['sandmux', 'trust']);
    assert.match(await terminal.sees('Trust it?'), 'sandbox.network = "open"');
    await terminal.press(answer, 'Enter');
    await terminal.sees(outcome);
    assert.is((await world.json(['config', 'check', '--json'])).files[0].trusted, answer === 'y');
  }
});

test('edit saves only a valid file that nobody else changed, and otherwise keeps the draft', async () => {
  const world = new World({ git: false, settings: OPEN });
  const edit = (script) => world.sandmux(['config', 'edit'], { env: { EDITOR: world.program('editor', script) } });
  const draftOf = ({ stderr }) => world.read(/kept at (.*)/.exec(stderr)[1]);

  const invalid = await edit('echo "disk = true" >> "$1"');
  assert.match(invalid.stderr, 'sandbox.toml:3: sandbox.disk is true');
  assert.equal([invalid.code, draftOf(invalid), world.read(world.settingsFile)], [2, `${OPEN}disk = true\n`, OPEN]);

  const raced = await edit('echo "disk = 1" >> "$1"; sandmux config set sandbox.cpus 2');
  assert.equal([raced.code, draftOf(raced)], [1, `${OPEN}disk = 1\n`]);

  assert.is((await edit('echo "disk = 3" >> "$1"')).code, 0);
  assert.is(world.read(world.settingsFile), `${OPEN}cpus = 2\ndisk = 3\n`);
});

test('the JSON Schema has the types, choices and defaults', async () => {
  const { properties } = await new World({ git: false }).json(['config', 'schema']);
  const [{ anyOf }] = Object.values(properties.sandbox.properties.secrets.patternProperties);
  assert.equal([anyOf[0], anyOf[1].required, anyOf[1].properties.hosts.minItems], [{ const: false }, ['hosts'], 1]);
  const { network, allowed_ports, yolo, disk } = properties.sandbox.properties;
  assert.equal([network.enum, network.default], [['open', 'public', 'restricted', 'denied'], 'restricted']);
  assert.equal(allowed_ports.items, { type: 'integer', minimum: 1, maximum: 65535 });
  assert.is(yolo.type, 'boolean');
  assert.equal(disk.anyOf[0], { type: 'boolean', const: false });
  assert.ok(properties.profiles.additionalProperties.properties.extends);
});

test.run();
