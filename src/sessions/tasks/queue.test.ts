import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('the queue');
const settings = 'max_working = 1\n';
const add = (world, name, prompt, ...options) =>
  world.json(['new', '--json', '-n', name, '--prompt', prompt, ...options, 'claude']);
const windows = (world) => world.tmux('list-windows', '-a', '-F', '#{window_name}');

test('first prompts wait in order with no sandbox, and a session that asks gives up its place', async () => {
  const world = new World({ settings });
  const standIn = installStandIn(world, 'claude');
  assert.is((await add(world, 'a', '[[hold go]] [[ask Sure?]]')).queued, false);
  const b = await add(world, 'b', 'b [[run echo $TOKEN > token]]', '-w', 'b', '-e', 'TOKEN=hush-hush');
  assert.equal([b.status, b.queued, b.pid, b.window, existsSync(b.dir)], ['starting', true, null, null, false]);
  for (const name of ['stopped', 'removed', 'c']) await add(world, name, name);
  assert.match(await world.ok(['list']), /^b .* starting .* queued$/m);
  assert.is(await world.sh(`grep -rl hush-hush ${world.home} || true`), '');

  assert.equal(await world.json(['send', '--json', 'b', 'b again']), { session: 'b', queued: true });
  for (const command of ['attach', 'shell', 'diff'])
    assert.match((await world.sandmux([command, 'b'])).stderr, /b .*\s+.*is queued|b is queued/);
  assert.is((await world.sandmux(['wait', 'b', '--timeout', '0'])).code, 124);
  const [stopped] = await world.json(['stop', '--json', 'stopped']);
  assert.equal([stopped.status, stopped.queued], ['stopped', false]);
  await world.ok(['rm', 'removed']);
  await world.sh('git switch -qc elsewhere && git commit -q --allow-empty -m Elsewhere');
  await world.untilStatus('a', 'working');
  assert.is(standIn.events('start').length, 1);

  world.write('go', '');
  assert.is(await world.ok(['wait', 'c']), 'idle');
  assert.is((await world.session('a')).status, 'waiting');
  assert.is(world.read(join(b.dir, 'token')), 'hush-hush\n');
  assert.is(await world.sh('git log --format=%s b'), 'First');
  const turns = standIn.prompts().map((prompt) => prompt.split(' [[')[0]);
  assert.equal(turns.slice(1), ['b', 'b again', 'c']);
  await until('the queue to close its window', async () => !(await windows(world)).includes('queue'));
  assert.equal(readdirSync(join(world.runtimeDir, 'sandmux/queue')), []);

  await world.ok(['send', 'c', '[[hold again]]']);
  assert.is((await world.json(['restart', '--json', 'stopped']))[0].queued, true);
  world.write(world.settingsFile, 'max_working = 2\n');
  await world.ok(['wait', 'stopped']);
  assert.ok(standIn.prompts().includes('stopped'));
});

test('a task that cannot start fails with its cause and its prompt kept, and the next one runs', async () => {
  const world = new World({ settings, git: false });
  const standIn = installStandIn(world, 'claude');
  world.write('sub/file', '');
  await add(world, 'a', '[[hold go]]');
  await add(world, 'b', 'b', '-C', 'sub');
  world.write('data/file', '');
  await add(world, 'linked', 'linked', '--mount', 'data');
  await add(world, 'c', 'c');
  await world.sh('rm -r sub data && mkdir ../private && ln -s ../private data');
  world.write('go', '');
  const { code, stderr } = await world.sandmux(['wait', 'b']);
  assert.is(code, 1);
  assert.match(stderr, /b has failed, with 1 queued prompt[^]*sub is not a directory/);
  assert.match((await world.sandmux(['wait', 'linked'])).stderr, /has become a link to \S+private while it was queued/);
  await world.ok(['wait', 'c']);
  assert.equal(standIn.prompts().slice(1), ['c']);
});

test('the queue outlasts tmux, and after a reboot `restart` takes a task up again', async () => {
  const world = new World({ settings, git: false });
  const standIn = installStandIn(world, 'claude');
  await add(world, 'a', '[[hold never]]');
  await add(world, 'b', 'b');
  const { id } = await add(world, 'c', 'c');
  await until('the first turn', () => standIn.prompts().length === 1);
  rmSync(join(world.runtimeDir, `sandmux/queue/${id}.ticket.json`));
  await world.tmux('kill-server');
  assert.is(await world.ok(['wait', 'b']), 'idle');
  assert.equal([(await world.session('a')).status, (await world.session('c')).status], ['stopped', 'stopped']);
  await world.ok(['restart', 'c']);
  await world.ok(['wait', 'c']);
  assert.equal(standIn.prompts().slice(1), ['b', 'c']);
});

test('`stop --all` starts none in the place that it frees, and a failed `setup` is not tried again', async () => {
  const world = new World({ settings });
  const standIn = installStandIn(world, 'claude');
  await world.ok(['new', '--count', '4', '-w', 'x', '--prompt', '[[hold never]]', 'claude']);
  await until('the first turn', () => standIn.prompts().length === 1);
  await world.ok(['stop', '--all']);
  await until('the queue to close its window', async () => !(await windows(world)).includes('queue'));
  assert.is(standIn.events('start').length, 1);

  const runs = world.write('../runs', '');
  world.write(world.settingsFile, `${settings}[sandbox]\nmounts = ["${runs}:rw"]\nsetup = "echo >> ${runs}; exit 3"\n`);
  await world.ok(['restart', 'x-2', 'x-3']);
  assert.match((await world.sandmux(['wait', 'x-3'])).stderr, 'setup failed with status 3');
  await until('the queue to close its window', async () => !(await windows(world)).includes('queue'));
  assert.is(world.read(runs), '\n\n');
});

test.run();
