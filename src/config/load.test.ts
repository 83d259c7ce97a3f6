import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { commented, failureOf } from '../../fixtures/settings/index.ts';
import { BOUNDS } from './bounds.ts';
import { loadConfig } from './load.ts';
import { resolveProfile } from './profiles.ts';
import { parseDuration, parseSize } from './units.ts';

const test = tests('reading settings');

function load(content, profile?) {
  const world = new World({ git: false });
  world.write(world.settingsFile, content);
  return resolveProfile(loadConfig(world.env), profile).settings;
}
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

for (const [form, content] of Object.entries({
  'a byte order mark and CRLF': `\uFEFF${commented.replaceAll('\n', '\r\n')}`,
  'UTF-16': Buffer.from(`\uFEFF${commented}`, 'utf16le'),
  'no final newline': commented.trimEnd(),
  'capital letters': commented.replace('"restricted"', '"Restricted"').replace('[sandbox]', '[Sandbox]'),
  'kebab-case': commented.replace('custom_instruction', 'custom-instruction'),
  'spaced units': commented.replace('2GB', '2 gib').replace('90m', '1 hour 30 min'),
  'numbers and booleans in quotes': commented.replace(/8443|1\.5|false/g, '"$&"'),
})) {
  test(`a file with ${form} reads like a clean one`, () => {
    const settings = load(content, 'api');
    assert.equal(settings, load(commented, 'work'));
    assert.equal([settings.memory, settings.timeout, settings.cpus, settings.yolo], [2048, 5400, 1.5, false]);
    assert.is(settings.custom_instruction, 'You are in a sandbox.\nSay "hello" at the café.\n');
  });
}

test('a domain entry is a name, a wildcard or an address, and nothing that only resembles one', async () => {
  const good = [
    'a.example',
    '*.b.example',
    'bücher.example',
    'c.example.',
    'localhost',
    '10.0.0.1',
    '::1',
    '[fd00::2]',
  ];
  assert.equal(load(`sandbox.denied_domains = ${JSON.stringify(good)}`).denied_domains, good);
  for (const bad of [
    'a.example:443',
    'a..example',
    'a.*.example',
    '1.2',
    '0x7f.0.0.1',
    '*.10.0.0.1',
    ':::',
    'a b',
    '',
  ]) {
    assert.match(await failureOf(() => load(`sandbox.denied_domains = ["${bad}"]`)), `denied_domains has "${bad}"`);
  }
});

test('mounts are read into their parts', () => {
  assert.equal(load('sandbox.mounts = ["~/a b", "/c:rw", "d:/e", "/f:~/g:RW"]').mounts, [
    { source: '~/a b', writable: false },
    { source: '/c', writable: true },
    { source: 'd', target: '/e', writable: false },
    { source: '/f', target: '~/g', writable: true },
  ]);
});

for (const [text, cause, cure] of [
  ['\n[profiles.work]\nnetwork = "restriced"', '3: profiles.work.network is "restriced"', 'Did you mean "restricted"?'],
  ['[sandbox]\n\nalowedDomains = []', '3: sandbox.alowedDomains is not a setting', 'Did you mean "allowed_domains"?'],
  ['[sandbx]\ndisk = 1', '1: sandbx is not a setting', 'Did you mean "sandbox"?'],
  ['\nnetwork = "open"', '2: network is not a setting', 'belongs under [sandbox]'],
  ['[sandbox]\ndefault_agent = "codex"', '2: sandbox.default_agent is not', 'above the first table'],
  ['[sandbox]\nhost_ports = [\n  80,\n  70000,\n]', '4: sandbox.host_ports has 70000', 'from 1 to 65535'],
  ['\n\nprofiles = { a = { disk = "2 GiG" } }', '3: profiles.a.disk is "2 GiG"', '"2GB"'],
  ['[sandbox]\ndisk = "1,5GB"', '2: sandbox.disk is "1,5GB"', 'megabytes'],
  ['[sandbox]\ntimeout = 0', '2: sandbox.timeout is 0', 'false for none'],
  ['[sandbox]\ncpus = inf', '2: sandbox.cpus is Infinity', 'above zero'],
  ['[sandbox]\nallowed_domains = "a.example"', '2: sandbox.allowed_domains is', 'Write ["a.example"]'],
  ['[sandbox]\ndenied_domains = ["https://a.example/"]', '2: sandbox.denied_domains has', 'no scheme, port or path'],
  ['[sandbox]\nallowed_domains = ["*"]', '2: sandbox.allowed_domains has "*"', '"*.host"'],
  ['[sandbox]\nmounts = ["/a:wr"]', '2: sandbox.mounts has "/a:wr"', '"PATH:rw"'],
  ['[sandbox]\ncopy_files = ["a/../../b"]', '2: sandbox.copy_files has', 'inside the project'],
  ['[sandbox]\ncustom_instruction = "a\\u0000"', '2: sandbox.custom_instruction is', 'NUL'],
  ['[sandbox]\ncustom_instruction = true', '2: sandbox.custom_instruction is true', 'It takes text'],
  ['[sandbox]\nmax_processes = 1\nmaxProcesses = 2', '3: sandbox.maxProcesses repeats max_processes', 'Keep one'],
  ['[agents.cluade]\nargs = []', '1: agents.cluade is not an agent', 'Did you mean "claude"?'],
  ['\n[[profiles]]\ndisk = 1', '2: profiles is a list', '[profiles.NAME]'],
  ['[profiles."../x"]', '1: profiles."../x" is not a usable name', 'letters'],
  ['\ndefault_profile = "codng"', '2: default_profile is "codng"', 'Did you mean "coding"?'],
  ['[profiles.a]\nextends = "nowhere"', '2: profiles.a.extends is "nowhere"', 'The profiles and roles are'],
  ['[profiles.a]\nextends = "b"\n[profiles.b]\nextends = "a"', '2: profiles.a.extends', 'circle: a → b → a'],
  ['profiles.a.roles = ["r"]\nprofiles.b.roles = ["r"]', '2: profiles.b.roles has "r"', 'one of them'],
  ['[sandbox]\nbad\n', '2: this is not valid TOML', 'It goes wrong in `bad`.'],
  ['[sandbox]\nnetwork = open', '2: this is not valid TOML', 'in straight double quotes'],
  ['[sandbox]\nnetwork = “open”', '2: this is not valid TOML', 'in straight double quotes'],
  ['[sandbox]\ndisk\u00a0= 1', '2: this is not valid TOML', 'no-break space'],
  ['```toml\n[sandbox]\n```', '1: this is not valid TOML', 'Remove the ``` lines'],
  ['[sandbox]\ndisk = 1\ndisk = 2', '3: this is not valid TOML', 'sandbox.disk'],
]) {
  test(`the error for ${JSON.stringify(text)} names the line, the key and the cure`, async () => {
    const [first, ...rest] = (await failureOf(() => load(text))).split('\n');
    assert.match(first, `/sandmux/sandbox.toml:${cause}`);
    assert.match(rest.join('\n'), cure);
  });
}

test('each stated limit holds what it says, and refuses more', async () => {
  const list = (count) => `sandbox.denied_domains = [${times(count, (n) => `"h${n}.example"`)}]`;
  assert.is(load(list(BOUNDS.listLength)).denied_domains.length, BOUNDS.listLength);
  assert.match(await failureOf(() => load(list(BOUNDS.listLength + 1))), 'at most 10000');

  const profiles = (count) => times(count, (n) => `profiles.p${n}.disk = ${n + 1}`).join('\n');
  assert.is(load(profiles(BOUNDS.profiles), 'p999').disk, 1000);
  assert.match(await failureOf(() => load(profiles(BOUNDS.profiles + 1))), 'at most 1000 profiles');

  const chain = (count) =>
    times(count - 1, (n) => `profiles.p${n}.extends = "${n ? `p${n - 1}` : 'batch'}"`).join('\n');
  assert.is(load(chain(BOUNDS.extendsDepth), 'p98').network, 'denied');
  assert.match(await failureOf(() => load(chain(BOUNDS.extendsDepth + 1))), 'At most 100 profiles');

  assert.match(await failureOf(() => load(`a = ${'['.repeat(100_000)}`)), /depth of 32/);
  assert.match(await failureOf(() => load(`#${'x'.repeat(5_000_000)}`)), 'larger than 4 MB');
});

test('sizes and times', async () => {
  assert.equal(
    ['512', '1.5G', '2 GB', '512kb', 64].map((size) => parseSize(size)),
    [512, 1536, 2048, 0.5, 64],
  );
  assert.equal(
    ['45', '90m', '1h30m', '2 days', '500ms'].map((time) => parseDuration(time)),
    [45, 5400, 5400, 172800, 0.5],
  );
  for (const time of ['', '-1', '0s', '1h30', '5 moons', '1.2.3']) {
    assert.match(await failureOf(() => parseDuration(time, '--timeout')), `--timeout is "${time}"`);
  }
});

test.run();
