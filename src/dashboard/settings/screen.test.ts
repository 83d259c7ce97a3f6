import fc from 'fast-check';
import { parse } from 'toml';
import * as assert from 'uvu/assert';
import { seeded, tests, until, World } from '../../../fixtures/harness/index.ts';
import { anyText, commented } from '../../../fixtures/settings/index.ts';
import { agents } from '../../agents/table.ts';
import { setSetting } from '../../config/edit.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { parseInput } from '../ui/input.ts';
import { TextField } from '../ui/text-field.ts';

const test = tests('the Settings screen');

async function openScreen(world, size?) {
  const terminal = await world.dashboard(size);
  await terminal.press('s');
  await terminal.sees('[Global]');
  return terminal;
}

const settingsOf = (world, profile?) => resolveProfile(loadConfig(world.env), profile).settings;

async function goTo(terminal, key) {
  const rows = (await terminal.sees('❯')).split('\n');
  const distance = rows.findIndex((row) => row.includes(` ${key} `)) - rows.findIndex((row) => row.includes('❯'));
  await terminal.press(...Array(Math.abs(distance)).fill(distance > 0 ? 'Down' : 'Up'));
  await terminal.sees(`❯ ${key} `);
}

/** The text as Claude and Codex would each read it, from an argument and from the file that a long one goes in. */
function asReceived(text) {
  const { claude, codex } = agents;
  const place = { home: '/home', id: 'id' };
  return [
    claude.instruction.args(text)[1],
    claude.instruction.viaFile(text, place).content,
    parse(codex.instruction.args(text)[1]).developer_instructions,
    parse(codex.instruction.viaFile(text, place).content).developer_instructions,
  ].map((received) => Buffer.from(received).toString());
}

test('it says how many settings are out of sight', async () => {
  const terminal = await openScreen(new World());
  const [, below] = /─ ↓ (\d+) more\n/.exec(await terminal.sees('more')) ?? [];
  await terminal.press('End');
  await terminal.sees(`─ ↑ ${below} more\n`);
});

test('s, Enter, the text and Ctrl-S set the instruction, and the next launch passes it', async () => {
  const world = new World({ settings: '# Mine.\n' });
  world.program('claude', 'true');
  const terminal = await openScreen(world);
  await terminal.type('\rBe brief.\rSay {bold}#{x}.\x13');
  await terminal.sees(/custom_instruction +Be brief\. ↵ Say \{bold\}#\{x\}\. +● set/);
  assert.is(
    world.read(world.settingsFile),
    '# Mine.\n\n[sandbox]\ncustom_instruction = """\nBe brief.\nSay {bold}#{x}."""\n',
  );
  assert.is((await world.json(['plan', '--json', 'claude'])).instruction, 'Be brief.\nSay {bold}#{x}.');
});

test('secrets are shown with their hosts, and Enter says how to change them', async () => {
  const world = new World({ settings: '[sandbox.secrets.GH_TOKEN]\nhosts = ["a.test"]\n' });
  const terminal = await openScreen(world, { columns: 200, rows: 60 });
  await terminal.sees(/secrets +GH_TOKEN to a\.test for any request +● set/);
  await goTo(terminal, 'secrets');
  await terminal.press('Enter');
  await terminal.sees('sandmux config set sandbox.secrets.NAME.hosts HOST');
});

test("a profile's instruction is inherited, overridden, cleared and switched off", async () => {
  const world = new World({ settings: 'sandbox.custom_instruction = "Global."\n' });
  const terminal = await openScreen(world, { columns: 200, rows: 50 });
  await terminal.press('Tab', 'Tab');
  const untouched = await terminal.sees('[coding]');
  assert.match(untouched, /custom_instruction +Global\. +inherited/);
  assert.not.match(untouched, 'd delete');

  await terminal.type('\rMine.\x13');
  await terminal.sees(/custom_instruction +Mine\. +● overridden/);
  assert.equal(
    ['coding', 'review'].map((name) => settingsOf(world, name).custom_instruction),
    ['Mine.', 'Global.'],
  );

  await terminal.press('Enter', 'C-l', 'C-s');
  await terminal.sees(/custom_instruction +Global\. +inherited/);
  await terminal.press('x');
  await terminal.sees(/custom_instruction +none +● overridden/);
  assert.is(settingsOf(world, 'coding').custom_instruction, undefined);
  await terminal.press('r');
  await terminal.sees(/custom_instruction +Global\. +inherited/);
});

test('a profile is created, given each kind of value, and deleted without a trace', async () => {
  const world = new World({ settings: commented });
  const terminal = await openScreen(world);
  await terminal.type('nqa\r');
  await terminal.sees('qa already stands for the profile review');
  await terminal.type('\x0cnight\r');
  await terminal.sees('[night]');

  await goTo(terminal, 'network');
  await terminal.press('Enter', 'Up', 'Enter');
  await terminal.sees(/network +denied +● overridden/);
  await goTo(terminal, 'allowed_ports');
  await terminal.type('\r22\r8080\x13');
  await terminal.sees(/allowed_ports +22, 8080 +● added to/);
  await goTo(terminal, 'disk');
  await terminal.type('\r3 GiG\r');
  await terminal.sees('profiles.night.disk is "3 GiG"');
  await terminal.type('\x7fB\r');
  await terminal.sees(/disk +3GB +● overridden/);
  const table = 'extends = "default"\nnetwork = "denied"\nallowed_ports = [22, 8080]\ndisk = "3 GiB"\n';
  assert.is(world.read(world.settingsFile), `${commented}\n[profiles.night]\n${table}`);

  await terminal.press('d', 'y');
  await terminal.sees('Deleted the profile night');
  assert.is(world.read(world.settingsFile), commented);
});

test("a project's file shows through once trusted", async () => {
  const world = new World();
  world.write('sandbox.toml', 'sandbox.network = "open"');
  const terminal = await openScreen(world);
  assert.match(await terminal.sees('until you trust it'), /network +restricted +default/);
  await world.ok(['trust']);
  await terminal.press('q', 's');
  await terminal.sees(/network +open +! project/);
});

test('any text survives a paste into the editor, the file and both encodings', async () => {
  const world = new World({ settings: commented, git: false });
  const property = fc.asyncProperty(anyText, anyText, async (existing, pasted) => {
    const field = new TextField(existing, { multiline: true });
    for (const input of parseInput(`\x1b[200~${pasted}\x1b[201~`).inputs) field.insert(input.text);
    await setSetting(world.settingsFile, 'sandbox.custom_instruction', field.text);
    // A terminal sends each line break of a paste as CR, so there the two cannot be told apart.
    const expected = existing + pasted.replace(/\r\n?/g, '\n');
    assert.equal(asReceived(settingsOf(world).custom_instruction), Array(4).fill(expected));
  });
  await fc.assert(property, seeded(150));
});

test('so it does on the real screen, 200 KB included', async () => {
  const world = new World({ settings: commented });
  const terminal = await openScreen(world);
  // tmux itself changes these in a paste, or drops them for having no width that it knows.
  const unpastable = /[\r\x1b\x80-\x9f\u2028\u2029\p{Unassigned}\u{10000}-\u{1f2ff}\u{1f650}-\u{10ffff}]/gu;
  const samples = fc.sample(anyText, seeded(8)).map((text) => text.replace(unpastable, ''));
  for (const [index, text] of [
    ...samples,
    `${samples.join('')}\n${'a line of "text" 😀\n'.repeat(10_000)}`,
  ].entries()) {
    const existing = `${index}\r\n`;
    await setSetting(world.settingsFile, 'sandbox.custom_instruction', existing);
    await terminal.press('Enter');
    await terminal.sees('custom_instruction (global)');
    await terminal.paste(`${text}.`);
    await terminal.press('C-s');
    const saved = () => settingsOf(world).custom_instruction;
    await until('the save', () => saved() !== existing);
    assert.ok(
      asReceived(saved()).every((received) => received === `${existing}${text}.`),
      JSON.stringify(text.slice(0, 99)),
    );
    await terminal.stopsSeeing('custom_instruction (global)');
  }
});

test.run();
