import * as assert from 'uvu/assert';
import { tests, World } from '../../fixtures/harness/index.ts';
import { startModelServer } from '../../fixtures/model-server/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests('starting sessions from the dashboard');

test('n and Enter start the default agent, with its warnings in sight, and Enter attaches', async () => {
  const world = new World();
  installStandIn(world, 'claude');
  const terminal = await world.dashboard();
  await terminal.sees('Press n to start');
  await terminal.type('n\r');
  await terminal.sees(/❯ 1 claude +○ idle +now +claude +default +bwrap/);
  assert.match(await terminal.sees('sandmux login claude'), 'D diff  m prompt  x stop');
  await terminal.sees('Stand-in for claude');
  await terminal.press('Enter');
  assert.match(await terminal.stopsSeeing('quit'), 'Stand-in for claude');
});

test('the form takes every field, and completes the directory', async () => {
  const world = new World();
  const standIn = installStandIn(world, 'codex');
  await world.sh('git clone -q . ~/other-place; mkdir ~/otter');
  const terminal = await world.dashboard();
  await terminal.type('ncodex\t\x0c~/ot');
  await terminal.sees('other-place/  otter/');
  await terminal.type('h\t\tcoding\t\t漢字 😀\tfirst\nsecond\t \tfeature/x\r');
  await terminal.sees('turn done');
  const session = await world.session('漢字 😀');
  assert.equal([session.agent, session.profile, session.branch], ['codex', 'coding', 'feature/x']);
  assert.equal(standIn.prompts(), ['first\nsecond']);
  await terminal.sees('~/other-place');
});

test('a failed launch keeps what was typed, and a host session is marked', async () => {
  const world = new World();
  const terminal = await world.dashboard();
  await terminal.type('ncustom\tno-such-program 600\t\t\thost\tmine');
  await terminal.sees('No sandbox');
  await terminal.press('Enter');
  await terminal.sees(/Command +no-such-program 600[^]*Name +mine[^]*no-such-program.*not/);
  await terminal.press('Up', 'Up', 'Up', 'Up', 'C-l');
  await terminal.type('sleep 600\r');
  await terminal.sees(/mine .* sleep +default +HOST/);
});

test('an agent that cannot take the instruction gets a box at every launch, and starts only after it', async () => {
  const world = new World({ settings: '[sandbox]\ncustom_instruction = "Be brief."\n' });
  const standIn = installStandIn(world, 'gemini');
  const terminal = await world.dashboard();
  await terminal.type('ngemini\r');
  assert.match(await terminal.sees('Enter start without it'), /gemini.* cannot take/i);
  assert.equal(await world.json(['list', '--json']), []);
  await terminal.press('Enter');
  await terminal.sees('Stand-in for gemini');
  await terminal.press('x');
  await terminal.sees('Stopped gemini');
  await terminal.press('e');
  await terminal.sees('Enter start without it');
  assert.is((await world.session('gemini')).status, 'stopped');
  await terminal.press('Escape');
  await terminal.sees('○ idle');
  assert.is(standIn.events('start').length, 2);
});

test("a project's settings are shown before they are trusted, and only y trusts them", async () => {
  const world = new World();
  installStandIn(world, 'claude');
  world.write('sandbox.toml', '[sandbox]\nallowed_domains = ["wide.example"]\n');
  const terminal = await world.dashboard();
  await terminal.type('n\r');
  assert.match(await terminal.sees('Trust this'), 'wide.example');
  await terminal.type('\rn');
  await terminal.sees('Not started, since you did not trust');
  assert.is((await world.sandmux(['plan'])).code, 2);
  await terminal.type('\ry');
  await terminal.sees('Stand-in for claude');
});

test('a broken settings file is reported, and the dashboard works once it is mended', async () => {
  const world = new World({ settings: '[sandbox]\nnetwork = "restriced"\n' });
  installStandIn(world, 'claude');
  const terminal = await world.dashboard({ columns: 200, rows: 50 });
  await terminal.sees('sandbox.toml:2');
  await terminal.type('n\r');
  await terminal.sees(/│ +Did you mean "restricted"/);
  world.write(world.settingsFile, '');
  await terminal.press('Enter');
  assert.not.match(await terminal.sees('Stand-in for claude'), 'sandbox.toml:2');
});

test('a restart of real Codex offers a fresh start where its conversation would keep the old instruction', async () => {
  const model = await startModelServer();
  const world = new World({
    realAgents: true,
    env: model.env,
    settings: `${model.settings}custom_instruction = "Old rule."\n`,
  });
  await world.ok(['new', '--prompt', 'first', 'codex']);
  await world.ok(['wait', 'codex']);
  const terminal = await world.dashboard();
  await terminal.type('s\r\x0cNew rule.\x13\x1be');
  await terminal.sees('The instruction of codex has changed');
  await terminal.press('f');
  await terminal.sees('Restarted codex');
  await terminal.type('msecond\r');
  const { system, prompts } = await model.untilTurn('second');
  assert.match(system, 'New rule.');
  assert.not.ok(prompts.includes('first'));
});

test.run();
