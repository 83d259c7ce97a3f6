import { parse } from 'toml';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';
import { planLaunch } from '../pipeline.ts';

const test = tests('the yolo and instruction stages');

const settings = `
[sandbox]
custom_instruction = "global"
[profiles.own]
custom_instruction = "own"
[profiles.child]
extends = "own"
[profiles.cleared]
custom_instruction = ""
[profiles.none]
custom_instruction = false
[profiles.careful]
yolo = false
`;
const plan = (world, command, request = {}) =>
  planLaunch({ request: { command, dir: world.project, ...request }, env: world.env, purpose: 'preview' });
const after = ({ argv }, flag) => argv.flatMap((arg, index) => (arg === flag ? [argv[index + 1]] : []));
const codexTexts = (result) => after(result, '--config').flatMap((pair) => parse(pair).developer_instructions ?? []);

test('a profile replaces the global text, inherits it, or has none', async () => {
  const world = new World({ settings });
  const expected = { default: ['global'], own: ['own'], child: ['own'], cleared: ['global'], none: [] };
  for (const [profile, texts] of Object.entries(expected)) {
    const claude = await plan(world, ['claude'], { profile });
    assert.equal(after(claude, '--append-system-prompt'), texts, profile);
    assert.is(claude.instruction, texts[0] ?? null);
    assert.equal(codexTexts(await plan(world, ['codex'], { profile })), texts, profile);
  }
});

test('flags replace it, and a host session never gets it', async () => {
  const world = new World({ settings });
  const instruction = async (...flags) => (await world.json(['plan', '--json', ...flags, 'claude'])).instruction;
  assert.is(await instruction('--instruction', '- true'), '- true');
  assert.is(await instruction('--no-instruction'), null);
  assert.is(await instruction('--runtime', 'host', '--instruction', 'x'), null);
});

test("it comes after the yolo flag, and before the user's own arguments", async () => {
  const world = new World({ settings: `${settings}[agents.claude]\nargs = ["--model", "opus"]\n` });
  const { argv } = await plan(world, ['claude', '--', 'hello']);
  const tail = ['--dangerously-skip-permissions', '--append-system-prompt', 'global', '--model', 'opus', '--', 'hello'];
  assert.equal(argv.slice(-tail.length), tail);
});

test("the user's own instruction flag keeps its effect", async () => {
  const world = new World({ settings });
  for (const own of [['--append-system-prompt', 'mine'], ['--append-system-prompt=mine']]) {
    assert.equal(after(await plan(world, ['claude', ...own]), '--append-system-prompt'), ['global\n\nmine']);
  }
  for (const own of [['-c', 'developer_instructions="mine"'], ['--config=developer_instructions=mine']]) {
    const codex = await plan(world, ['codex', ...own, '-c', 'model="m"']);
    assert.equal(codexTexts(codex), ['global\n\nmine']);
    assert.equal(codex.argv.slice(-2), ['-c', 'model="m"']);
  }
});

test('what cannot take it is named in a warning, and gets it by no other way', async () => {
  const world = new World({ settings });
  for (const tool of ['gemini', 'opencode', 'vibe', 'htop']) {
    const result = await plan(world, [tool], { instruction: 'do-not-smuggle' });
    assert.match(result.instructionRefusal, `${tool} cannot take a custom instruction`);
    assert.ok(result.warnings.includes(result.instructionRefusal));
    assert.not.match(JSON.stringify({ ...result, settings: undefined }), 'do-not-smuggle');
  }
  const { code, stdout, stderr } = await world.sandmux(['run', 'echo', 'ran']);
  assert.equal([code, stdout], [0, 'ran\n']);
  assert.match(stderr, 'echo cannot take a custom instruction');
});

test('a NUL is refused', async () => {
  const world = new World({ settings: '[sandbox]\ncustom_instruction = "a\\u0000b"\n' });
  const { code, stderr } = await world.sandmux(['plan', 'claude']);
  assert.is(code, 2);
  assert.match(stderr, 'NUL');
});

test('yolo is on in a sandbox and off on the host, unless a flag or the agent’s own option says otherwise', async () => {
  const world = new World({ settings });
  const isOn = async (request, ...args) =>
    (await plan(world, ['claude', ...args], request)).argv.includes('--dangerously-skip-permissions');
  assert.ok(await isOn({}));
  assert.not.ok(await isOn({ yolo: false }));
  assert.not.ok(await isOn({ profile: 'careful' }));
  assert.not.ok(await isOn({ runtime: 'host' }));
  assert.ok(await isOn({ runtime: 'host', yolo: true }));
  assert.not.ok(await isOn({}, '--permission-mode=plan'));
  assert.equal(after(await plan(world, ['claude'], { yolo: false }), '--permission-mode'), ['default']);
  assert.equal(after(await plan(world, ['claude'], { runtime: 'host' }), '--permission-mode'), []);
});

test('plan masks secrets, and changes nothing', async () => {
  const world = new World({ env: { ANTHROPIC_API_KEY: 'hush-1' } });
  const before = await world.sh('find "$HOME" "$XDG_RUNTIME_DIR"');
  const variables = ['MY_TOKEN=hush-2', 'DB=postgres://me:hush-3@db/x', 'PLAIN=shown'].flatMap((entry) => [
    '-e',
    entry,
  ]);
  for (const form of [['--json'], []]) {
    const output = await world.ok(['plan', ...form, ...variables, 'claude']);
    assert.not.match(output, 'hush');
    assert.match(output, 'shown');
  }
  assert.is(await world.sh('find "$HOME" "$XDG_RUNTIME_DIR"'), before);
});

test.run();
