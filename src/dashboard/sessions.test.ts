import { existsSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests('commanding sessions from the dashboard');

async function worldWith(...names) {
  const world = new World();
  for (const name of names) await world.ok(['new', '-n', name, 'sh', '-c', `echo screen of ${name}; exec cat`]);
  return world;
}

test('filter, select, rename, mark, stop and delete', async () => {
  const world = await worldWith('api', 'web', 'web-tests');
  const terminal = await world.dashboard();
  await terminal.sees('screen of api');
  await terminal.type('/WEB\r2');
  assert.not.match(await terminal.sees('screen of web-tests'), /\d api/);
  await terminal.type('\x1br\x0capi\r');
  await terminal.sees('already a session named "api"');
  await terminal.type('-2\r');
  await terminal.sees('❯ 3 api-2');
  await terminal.type(' 1 x');
  await terminal.sees('Stopped 2 sessions');
  assert.match(await terminal.sees('screen of api'), /api +■ stopped.*\n.*web +[○●].*\n.*api-2 +■ stopped/);
  await terminal.type('dndy');
  await terminal.sees('❯ 1 web');
  assert.equal(
    (await world.json(['list', '--json'])).map(({ name }) => name),
    ['web', 'api-2'],
  );
  await terminal.press('q');
  await terminal.stopsSeeing('quit');
  assert.ok((await world.session('web')).pid);
});

test('the mouse selects, scrolls, presses hints and attaches', async () => {
  const world = await worldWith('api', 'web');
  const terminal = await world.dashboard();
  const click = (x, y) => `\x1b[<0;${x};${y}M\x1b[<0;${x};${y}m`;
  await terminal.type(click(8, 5));
  await terminal.sees('❯ 2 web');
  await terminal.type('\x1b[<64;8;5M');
  const rows = (await terminal.sees('❯ 1 api')).split('\n');
  const bar = rows.findIndex((row) => row.includes('quit'));
  await terminal.type(click(rows[bar].indexOf('help') + 1, bar + 1));
  await terminal.sees('restore all interrupted');
  await terminal.type(`q${click(8, 5)}${click(8, 5)}`);
  await terminal.sees(/^screen of web/);
});

test('one key brings back the sessions of a tmux server that died', async () => {
  const world = await worldWith('api', 'web', 'done');
  await world.ok(['stop', 'done']);
  await world.tmux('kill-server');
  await world.untilStatus('api', 'stopped');
  await world.untilStatus('web', 'stopped');
  const terminal = await world.dashboard();
  await terminal.sees(/2 sessions interrupted +R restore/);
  await terminal.press('R');
  await terminal.sees('Restarted 2 sessions');
  await terminal.stopsSeeing('interrupted');
  assert.equal(
    (await world.json(['list', '--json'])).map(({ pid }) => pid !== null),
    [true, true, false],
  );
});

test('details show what the session got, and that the settings have changed since', async () => {
  const world = new World({
    settings: '[sandbox]\ncustom_instruction = "Be {bold}brief."\nallowed_domains = ["a.example"]\ndisk = "2GB"\n',
  });
  installStandIn(world, 'claude');
  await world.ok(['new']);
  const terminal = await world.dashboard({ columns: 200, rows: 50 });
  await terminal.press('v');
  const screen = await terminal.sees(/Instruction +Be \{bold\}brief\./);
  for (const fact of [/Limits +disk 2GB/, 'a.example', 'rw ~/project', 'ro ~/project/.git']) assert.match(screen, fact);
  assert.not.match(screen, 'have changed');
  await world.ok(['config', 'set', 'sandbox.custom_instruction', 'Be thorough.']);
  await terminal.type('\x1bv');
  assert.match(await terminal.sees('Settings have changed since launch'), 'brief');
  await terminal.type('\x1bEy');
  await terminal.sees('Restarted claude');
  await terminal.press('v');
  assert.not.match(await terminal.sees('Be thorough.'), 'have changed');
});

test('deleting asks again before it loses work', async () => {
  const world = new World();
  const { dir } = await world.json([
    'new',
    '--json',
    '-w',
    'draft',
    'sh',
    '-c',
    'touch only-here; echo made; exec cat',
  ]);
  const terminal = await world.dashboard();
  await terminal.sees('made');
  await terminal.type('dy');
  await terminal.sees('exists nowhere else');
  await terminal.type('y\x1b');
  await terminal.stopsSeeing('exists nowhere else');
  assert.ok(existsSync(`${dir}/only-here`));
  await terminal.type('dy');
  await terminal.sees('exists nowhere else');
  await terminal.press('X');
  await terminal.sees('No sessions yet');
});

test('deleting several sessions asks once, and y spares those with unsaved work', async () => {
  const world = await worldWith('plain');
  const draft = (name) =>
    world.json(['new', '--json', '-w', name, 'sh', '-c', `touch ${name}.txt; echo made; exec cat`]);
  const drafts = [await draft('one'), await draft('two')];
  for (const { name } of drafts) await world.untilLogs(name, 'made');
  const terminal = await world.dashboard();
  await terminal.type('ad');
  await terminal.sees(/Nothing is lost with plain[^]*one\.txt[^]*two\.txt[^]*y delete the 1 with none/);
  await terminal.press('y');
  await terminal.sees('Deleted 1 session.');
  for (const { dir, name } of drafts) assert.ok(existsSync(`${dir}/${name}.txt`));
  await terminal.type('ad');
  await terminal.sees('Delete 2 sessions?');
  await terminal.press('X');
  await terminal.sees('No sessions yet');
});

test('t opens a shell in the sandbox', async () => {
  const world = new World();
  await world.ok(['new', 'sh', '-c', 'echo inside > /tmp/proof; echo ready; exec cat']);
  const terminal = await world.dashboard();
  await terminal.sees('ready');
  await terminal.press('t');
  await terminal.stopsSeeing('quit');
  await terminal.type('cat /tmp/proof\r');
  await terminal.sees('inside');
});

test('m sends a prompt to every marked session', async () => {
  const world = new World();
  const standIn = installStandIn(world, 'claude', 'codex');
  await world.ok(['new', 'claude']);
  await world.ok(['new', 'codex']);
  const terminal = await world.dashboard();
  await terminal.type('amone\ntwo\r');
  await until('both prompts', () => standIn.prompts().length === 2);
  assert.equal(standIn.prompts(), ['one\ntwo', 'one\ntwo']);
});

test('as a popup it closes once it has attached', async () => {
  const world = await worldWith('api', 'web');
  const terminal = await world.terminal(['sandmux', 'attach', 'api']);
  await terminal.sees('screen of api');
  const popup = world.tmux('display-popup', '-E', '-w', '90%', '-h', '90%', 'sandmux --popup');
  await terminal.sees('quit');
  await terminal.type('2\r');
  await popup;
  assert.not.match(await terminal.sees(/^screen of web/), 'quit');
});

test.run();
