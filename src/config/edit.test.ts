import fc from 'fast-check';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'toml';
import * as assert from 'uvu/assert';
import { seeded, tests, World } from '../../fixtures/harness/index.ts';
import { anyText, commented, failureOf } from '../../fixtures/settings/index.ts';
import { addToList, setSetting, unsetSetting } from './edit.ts';
import { editDocument } from './editing/document.ts';
import { openStore, rewrite } from './editing/store.ts';

const test = tests('editing settings');

const fileWith = (content) => {
  const world = new World({ git: false });
  return world.write(world.settingsFile, content);
};
const edited = (text, dotted, value) => editDocument({ file: 'f', text }, dotted.split('.'), value);
const after = (anchor, added) => commented.replace(anchor, () => anchor + added);

for (const [what, dotted, value, expected] of [
  ['a value beside a comment', 'sandbox.network', 'denied', commented.replace('"restricted"', '"denied"')],
  ['a new key', 'sandbox.disk', 5, after('memory = "2GB"\n', 'disk = 5\n')],
  ['a new key at the top', 'default_profile', 'work', after('# for now\n', 'default_profile = "work"\n')],
  ['a new table', 'profiles.new.yolo', false, `${commented}\n[profiles.new]\nyolo = false\n`],
  ['a profile in another case', 'profiles.WORK.cpus', 2, commented.replace('1.5', '2')],
  ['text with lines', 'sandbox.setup', 'a\n"b"', after('"2GB"\n', 'setup = """\na\n"b\\""""\n')],
  ['removing a key', 'sandbox.memory', undefined, commented.replace('memory = "2GB"\n', '')],
  ['removing a profile', 'profiles.work', undefined, commented.replace(/# The day job[^#]*/, '')],
]) {
  test(`${what} changes no other line`, () => assert.is(edited(commented, dotted, value), expected));
}

for (const [text, dotted, value, expected] of [
  ['', 'sandbox.disk', 1, '[sandbox]\ndisk = 1\n'],
  ['# Only this', 'default_agent', 'vibe', '# Only this\ndefault_agent = "vibe"\n'],
  ['# A\n\n# B\n[sandbox]\n', 'default_agent', 'vibe', '# A\n\ndefault_agent = "vibe"\n\n# B\n[sandbox]\n'],
  ['[sandbox] # x\n\n[agents.vibe]', 'sandbox.disk', 1, '[sandbox] # x\ndisk = 1\n\n[agents.vibe]'],
  ['sandbox.cpus = 1\n', 'sandbox.disk', 1, 'sandbox.cpus = 1\nsandbox.disk = 1\n'],
  ['[profiles]\n\ta.cpus = 1\n', 'profiles.a.disk', 1, '[profiles]\n\ta.cpus = 1\n\ta.disk = 1\n'],
  ['sandbox = { setup = "😀" } # x\n', 'sandbox.disk', 1, 'sandbox = { setup = "😀", disk = 1 } # x\n'],
  ['sandbox = { cpus = 1, disk = 1 }\n', 'sandbox.disk', undefined, 'sandbox = { cpus = 1 }\n'],
  [
    '[sandbox]\nsetup = """\n# no comment"""\n[profiles.a]\n',
    'profiles.a',
    undefined,
    '[sandbox]\nsetup = """\n# no comment"""\n',
  ],
]) {
  test(`${dotted} in ${JSON.stringify(text)}`, () => assert.is(edited(text, dotted, value), expected));
}

test('any text reads back exactly, in every layout', () => {
  const layouts = [commented, '', "sandbox.custom_instruction = 'old'", "sandbox = { custom_instruction = 'old' }"];
  const property = fc.property(anyText, anyText, fc.constantFrom(...layouts), (first, second, layout) => {
    const once = edited(layout, 'sandbox.custom_instruction', first);
    assert.is(parse(once).sandbox.custom_instruction, first);
    assert.is(parse(edited(once, 'sandbox.custom_instruction', second)).sandbox.custom_instruction, second);
  });
  fc.assert(property, seeded(400));
});

test("adding to a list keeps its comments and the key's spelling, and adds nothing twice", async () => {
  const file = fileWith(commented);
  await addToList(file, 'sandbox.allowed_domains', ['docs.example', 'new.example']);
  assert.is(readFileSync(file, 'utf8'), after('"*.corp.example",\n', '  "new.example",\n'));
});

for (const [form, encode] of Object.entries({
  'CRLF and a byte order mark': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'mixed line ends': (text) => Buffer.from(text.replace(/(job\.|for now)\n/g, '$1\r\n')),
  'UTF-16LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
})) {
  test(`a file with ${form} stays so`, async () => {
    const file = fileWith(encode(commented));
    await setSetting(file, 'sandbox.disk', 5);
    assert.ok(readFileSync(file).equals(encode(after('"2GB"\n', 'disk = 5\n'))));
  });
}

test('saving writes through a link, also a dangling one, and keeps the mode', async () => {
  const world = new World({ git: false });
  const real = join(world.home, 'dotfiles/sandmux.toml');
  mkdirSync(dirname(world.settingsFile), { recursive: true });
  symlinkSync('../../dotfiles/sandmux.toml', world.settingsFile);
  await setSetting(world.settingsFile, 'sandbox.disk', 1);
  assert.is(statSync(real).mode & 0o777, 0o600);
  chmodSync(real, 0o664);
  await setSetting(world.settingsFile, 'sandbox.disk', 2);
  assert.ok(lstatSync(world.settingsFile).isSymbolicLink());
  assert.equal([world.read(real), statSync(real).mode & 0o777], ['[sandbox]\ndisk = 2\n', 0o664]);
});

test('an edit that would make the settings invalid writes nothing', async () => {
  const text = `${commented}[profiles.child]\nextends = "work"\n`;
  const file = fileWith(text);
  assert.match(await failureOf(() => setSetting(file, 'sandbox.network', 'opne')), 'Did you mean "open"?');
  assert.match(await failureOf(() => setSetting(file, 'sandbox.setup', 'a\0b')), 'NUL');
  assert.match(await failureOf(() => setSetting(file, 'profiles.work.extends', 'child')), 'circle');
  assert.match(await failureOf(() => setSetting(file, 'profiles.__proto__.disk', 1)), 'not a usable name');
  assert.match(await failureOf(() => unsetSetting(file, 'profiles.work')), 'profiles.child.extends is "work"');
  assert.match(await failureOf(() => unsetSetting(file, 'sandbox')), 'Name a key in it');
  assert.match(await failureOf(() => unsetSetting(file, 'profiles')), 'Write profiles.NAME.KEY');
  assert.is(readFileSync(file, 'utf8'), text);
});

test('what another program saves meanwhile is not overwritten', async () => {
  const file = fileWith('');
  const change = () => (writeFileSync(file, '# Theirs.'), '# Ours.');
  assert.match(await failureOf(() => rewrite(openStore(file), change)), 'changed while it was being saved');
  assert.is(readFileSync(file, 'utf8'), '# Theirs.');
});

test('a file with a fault can be mended', async () => {
  const file = fileWith('[sandbox]\nnetwrok = "open"\n');
  await unsetSetting(file, 'sandbox.netwrok');
  assert.is(readFileSync(file, 'utf8'), '[sandbox]\n');
  assert.match(await failureOf(() => unsetSetting(file, 'sandbox.netwrok')), 'Did you mean "network"?');
});

test('removing what is not set makes no file', async () => {
  const { settingsFile } = new World({ git: false });
  await unsetSetting(settingsFile, 'sandbox.disk');
  assert.not.ok(existsSync(settingsFile));
});

test.run();
