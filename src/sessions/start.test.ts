import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import { windowShows } from '../../fixtures/window.ts';
import { findSession } from '../records/list.ts';

const test = tests('a slow start');

test('prompts wait for setup, whose progress and failure show in new, wait and the dashboard', async () => {
  // It says that it is idle, as any program may, which would let a prompt in at once.
  const setup = String.raw`printf '\033]7501;state=idle\007'; echo fetching; until [ -e go ]; do sleep 0.05; done; [ -e mended ] || { echo no such package; exit 3; }`;
  const world = new World({ settings: `[sandbox]\nsetup = ${JSON.stringify(setup)}\n` });
  const standIn = installStandIn(world, 'claude');
  const launch = await world.terminal(['sandmux', 'new', '-w', 'a', '--prompt', 'first', 'claude']);
  await launch.sees('sandmux: setup: fetching');
  await world.ok(['send', 'a', 'second']);
  const early = await world.sandmux(['wait', 'a', '--timeout', '1']);
  assert.match(early.stderr, /setup: fetching\n.*is still starting/);
  const dashboard = await world.dashboard();
  await dashboard.sees(/starting.*setup: fetching/);

  const { dir } = findSession(world.env, 'a');
  world.write(join(dir, 'go'), '');
  const failure = /2 queued prompts[^]*setup failed with status 3\n[^]*\| no such package\n[^]*sandmux restart a/;
  assert.match(await launch.sees('[exit 1]'), failure);
  assert.match((await world.sandmux(['wait', 'a'])).stderr, failure);
  await dashboard.sees(/failed.*setup failed[^]*! setup failed with status 3[^]*\n ?no such package/);

  world.write(join(dir, 'mended'), '');
  await world.ok(['restart', 'a']);
  assert.is(await world.ok(['wait', 'a']), 'idle');
  assert.equal(standIn.prompts(), ['first', 'second']);
});

test("only a project's first worktree gets the hint about setup", async () => {
  const world = new World();
  const hints = async () => (await world.json(['plan', '--json', '-w', 'b', 'true'])).warnings.join('\n');
  assert.not.match(await hints(), 'setup');
  world.write('uv.lock', '');
  assert.match(
    (await world.sandmux(['new', '-w', 'a', 'true'])).stderr,
    /uv\.lock.*setup = "uv sync".*setup_inputs = \["uv\.lock"]/,
  );
  assert.not.match(await hints(), 'setup');
});

for (const [step, flags] of Object.entries({ 'the first checkpoint': [], 'a checkout': ['-w', 'a'] })) {
  test(`stop calls a start off during ${step}, and restart goes on with it`, async () => {
    const world = new World();
    const [stalled, gate] = [join(world.root, 'stalled'), world.write(join(world.root, 'gate'), '')];
    const stall = `touch ${stalled}; while [ -e ${gate} ]; do sleep 0.05; done`;
    world.program('git', `case "$*" in *update-index*|*read-tree*) ${stall};; esac\nexec /usr/bin/git "$@"`);
    world.write('untracked', '');
    const launch = world.sandmux(['new', '-n', 'a', ...flags, '--prompt', 'kept', 'sh', '-c', 'touch ran; head -n1']);
    await until('git to stall', () => existsSync(stalled));
    assert.is(await world.ok(['stop', '--all']), 'a');
    assert.is((await world.session('a')).status, 'stopped');

    rmSync(gate);
    const { code, stderr } = await launch;
    assert.match(stderr, 'a was stopped before it had started');
    assert.is(code, 1);
    const { dir, state } = findSession(world.env, 'a');
    assert.equal([state.status, Boolean(state.interrupted)], ['stopped', false]);
    assert.not.ok(readdirSync(dir).includes('ran'));
    await world.ok(['restart', 'a']);
    await world.untilLogs('a', 'kept\nkept');
  });
}

test('an agent starts beside a slow first checkpoint, and neither a queued nor a typed prompt overtakes it', async () => {
  const world = new World();
  const agent = installStandIn(world, 'claude');
  const gate = world.write(join(world.root, 'gate'), '');
  const stall = `while [ -e ${gate} ]; do sleep 0.05; done`;
  world.program('git', `case "$*" in *update-index*) ${stall};; esac\nexec /usr/bin/git "$@"`);
  world.write('untracked', 'mine\n');
  const launch = world.ok(['new', '-n', 'a', '--prompt', '[[run echo queued > untracked]]', 'claude']);
  await until('the agent', () => agent.events('start').length > 0);
  const window = await until('its window', async () => (await world.session('a'))?.window);
  await world.tmux('send-keys', '-t', window, '[[run echo typed > other]]');
  await windowShows(world, 'a', 'other]]');
  await world.tmux('send-keys', '-t', window, 'Enter');
  await until('the slow start to be shown', () => findSession(world.env, 'a').state.progress);
  assert.equal([(await world.session('a')).status, agent.prompts()], ['starting', []]);

  rmSync(gate);
  await launch;
  await world.ok(['wait', 'a']);
  assert.equal(agent.prompts(), ['[[run echo typed > other]]', '[[run echo queued > untracked]]']);
  assert.match(await world.ok(['diff', 'a']), /\+typed[^]*-mine\n\+queued/);
  assert.is(findSession(world.env, 'a').state.progress, undefined);
});

test("setup's progress is its last whole line, and no spinner", async () => {
  const setup = String.raw`printf 'start%0100d\n⠹' 0; sleep 600`;
  const world = new World({ settings: `[sandbox]\nsetup = ${JSON.stringify(setup)}\n` });
  await world.ok(['new', '-w', 'a', 'cat']);
  const progress = () => findSession(world.env, 'a').state.progress;
  await until(progress, () => progress() === `setup: start${'0'.repeat(100)}`);
});

test('a mount at a new path in a system folder fails with a cure that works', async () => {
  const world = new World();
  world.write('../cache/file', 'seen');
  const read = (inside) => world.sandmux(['run', '--mount', `~/cache:${inside}`, 'cat', `${inside}/file`]);
  assert.match((await read('/usr/sandmux-cache')).stderr, /Read-only[^]*such as \/cache/);
  assert.is((await read('/cache')).stdout, 'seen');
});

test.run();
