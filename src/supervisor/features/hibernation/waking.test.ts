import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { runDirs, sleepyWorld, stateOf, turn } from '../../../../fixtures/hibernation.ts';
import { REAL_KEYS, saveSignIn } from '../../../../fixtures/own-agent.ts';
import { installStandIn } from '../../../../fixtures/stand-in/index.ts';
import { windowShows } from '../../../../fixtures/window.ts';
import { withLock } from '../../../base/lock.ts';
import { sleepingStateLock } from '../../../records/holder.ts';
import type { SessionJson } from '../../../records/session.ts';

const test = tests('falling asleep and waking');

test('review and management work on it without a wake', async () => {
  const { world, agent, window } = await sleepyWorld({}, ['-w', 'fix'], '[[run echo 1 > one]]');
  await world.ok(['hibernate', 'api']);
  await turn(world, '[[run echo 2 > two]]');
  await world.ok(['hibernate', 'api']);
  await world.ok(['hibernate', 'api']);
  await world.ok(['rename', 'api', 'shop']);
  assert.is(await world.tmux('display-message', '-p', '-t', window, '#W'), '○ shop');
  assert.match(await world.ok(['diff', 'shop']), 'two');
  await world.ok(['undo', 'shop']);
  assert.not.match(await world.ok(['diff', 'shop']), 'two');
  assert.match((await world.sandmux(['rm', 'shop'])).stderr, 'exists nowhere else');
  assert.is((await world.sandmux(['new', '-w', 'fix', 'claude'])).code, 1);
  await world.ok(['merge', 'shop']);
  assert.is(world.read('one'), '1\n');
  assert.equal([(await world.session('shop'))?.hibernated, agent.events('start').length], [true, 2]);

  await world.ok(['attach', 'shop']);
  await world.untilStatus('shop', 'idle');
  await world.ok(['hibernate', 'shop']);
  await world.ok(['restart', 'shop']);
  await world.untilStatus('shop', 'idle');
  assert.match(agent.events('start')[3]?.args?.join(' ') ?? '', '--resume=');
  await world.ok(['hibernate', 'shop']);
  await world.ok(['rm', 'shop']);
  assert.equal([runDirs(world), await world.tmux('list-windows', '-a')], [[], '']);
});

test('prompts that race with falling asleep, or with each other, arrive once', async () => {
  const { world, agent } = await sleepyWorld();
  await world.ok(['hibernate', 'api']);
  await Promise.all([world.ok(['send', 'api', 'a']), world.ok(['send', 'api', 'b']), world.ok(['attach', 'api'])]);
  await world.ok(['wait', 'api']);
  assert.is(agent.events('start').length, 2);
  await Promise.all([world.sandmux(['hibernate', 'api']), world.ok(['send', 'api', 'c'])]);
  await world.ok(['wait', 'api']);
  assert.equal(agent.prompts().slice(1).toSorted(), ['a', 'b', 'c']);
});

test('a prompt, a key and a shell that come while the agent is being stopped all reach the next one', async () => {
  const { world, agent, window } = await sleepyWorld();
  const standIn = world.read(join(world.bin, 'claude')).replace('\n', () => `\n${LINGER}\n`);
  world.program('claude', standIn);
  await world.ok(['restart', 'api']);
  const whileLeaving = async (work: () => Promise<unknown>): Promise<void> => {
    await world.ok(['wait', 'api']);
    const hibernating = world.ok(['hibernate', 'api']);
    await until('the agent to be told to leave', () => existsSync(join(world.project, 'leaving')));
    await work();
    rmSync(join(world.project, 'leaving'));
    await hibernating;
  };
  await whileLeaving(() => world.ok(['send', 'api', 'sent']));
  await whileLeaving(() => world.tmux('send-keys', '-t', window, 'typed', 'Enter'));
  await until('both prompts', () => agent.prompts().length > 2);
  await whileLeaving(async () => assert.is(await world.ok(['shell', 'api', 'echo', 'in']), 'in'));
  assert.equal(agent.prompts().slice(1), ['sent', 'typed']);

  const hibernating = world.sandmux(['hibernate', 'api']);
  await until('the agent to be told to leave', () => existsSync(join(world.project, 'leaving')));
  await world.ok(['stop', 'api']);
  assert.match((await hibernating).stderr, 'api is not running');
  assert.equal([(await world.session('api'))?.status, runDirs(world)], ['stopped', []]);
});

test('a kill while it falls asleep leaves a session that restarts in its conversation, with its queue', async () => {
  const { world, agent } = await sleepyWorld();
  const standIn = world.read(join(world.bin, 'claude'));
  world.program(
    'claude',
    standIn.replace('\n', () => `\n${LINGER}\n`),
  );
  await world.ok(['restart', 'api']);
  await world.ok(['wait', 'api']);
  const pid = (await world.session('api'))?.pid;
  const hibernating = world.sandmux(['hibernate', 'api']);
  await until('the agent to be told to leave', () => existsSync(join(world.project, 'leaving')));
  await world.ok(['send', 'api', 'second']);
  process.kill(pid ?? NaN, 'SIGKILL');
  assert.match((await hibernating).stderr, 'api is not running');
  assert.equal([(await world.untilStatus('api', 'stopped')).hibernated, runDirs(world)], [false, []]);

  world.program('claude', standIn);
  await world.ok(['restart', 'api']);
  await world.ok(['wait', 'api']);
  assert.match(agent.events('start').at(-1)?.args?.join(' ') ?? '', '--resume=');
  assert.equal(agent.prompts().slice(1), ['second']);
});

/** Makes the stand-in outlast the first signal, and stay for as long as the file is there. */
const LINGER = `for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => {
  const fs = require('fs');
  if (signal === 'SIGTERM') fs.writeFileSync('leaving', '');
  setInterval(() => fs.existsSync('leaving') || process.exit(), 20);
});`;

test('a wake that fails says so and loses nothing, and an upgraded agent wakes', async () => {
  const { world, agent, window } = await sleepyWorld({}, [], '[[run echo kept > /tmp/file]]');
  await world.ok(['hibernate', 'api']);
  const upgraded = world.write('../versions/2/claude', '');
  renameSync(join(world.bin, 'claude'), upgraded);
  world.program('claude', 'exit 3');
  const { code, stderr } = await world.sandmux(['send', 'api', '[[run cat /tmp/file]]']);
  assert.equal([code, stderr.split('\n')[0]], [1, 'sandmux: api could not wake: claude ended with status 3']);
  assert.match((await world.sandmux(['wait', 'api'])).stderr, 'could not wake');
  assert.match(await world.ok(['list']), /idle .* could not wake/);
  await windowShows(world, 'api', 'Any key tries again');

  rmSync(join(world.bin, 'claude'));
  symlinkSync(upgraded, join(world.bin, 'claude'));
  await world.tmux('send-keys', '-t', window, 'typed', 'Enter');
  await world.untilLogs('api', 'kept\n[exit 0]');
  assert.equal(agent.prompts().slice(1), ['typed', '[[run cat /tmp/file]]']);
});

test('Enter on the dashboard shows the window before the wake, so the next keys are for the agent', async () => {
  const { world, agent } = await sleepyWorld();
  const terminal = await world.dashboard();
  const [session] = await world.json<SessionJson[]>(['hibernate', '--json', 'api']);
  await terminal.sees('hibernated');
  // The supervisor takes a session over under this lock.
  await withLock(sleepingStateLock(world.env, session?.id ?? ''), async () => {
    await terminal.press('Enter');
    await until('its window', async () => (await world.tmux('list-clients', '-F', '#{window_id}')) === session?.window);
    await terminal.press('x', 'y', 'Enter');
  });
  await until('the prompt', () => agent.prompts().includes('xy'));
});

test('it does not wake with a mount that leads elsewhere now', async () => {
  const { world, agent } = await sleepyWorld();
  await world.sh('mkdir -p ../shared/docs ../private/docs');
  world.write(world.settingsFile, '[sandbox]\nmounts = ["~/shared/docs"]');
  await world.ok(['restart', 'api']);
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);
  await world.sh('cd ..; mv shared gone; ln -s private shared');
  assert.match((await world.sandmux(['attach', 'api'])).stderr, /could not wake: .*docs leads to another place/);
  assert.is(agent.events('start').length, 2);
  await world.sh('rm ../shared');
  await turn(world, 'without the mount');
});

test('a killed tmux server, or a kill while it wakes, leaves a session that restarts with its queue', async () => {
  const { world, agent } = await sleepyWorld();
  const [session] = await world.json<SessionJson[]>(['hibernate', '--json', 'api']);
  process.kill(Number(await world.tmux('display-message', '-p', '#{pid}')), 'SIGKILL');
  assert.is((await world.untilStatus('api', 'stopped')).hibernated, false);
  await world.ok(['restart', 'api']);
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);

  const standIn = world.read(join(world.bin, 'claude'));
  world.program('claude', 'exec sleep 600');
  const sending = world.sandmux(['send', 'api', 'second']);
  await until('the wake', () => stateOf(world, session?.id).waking);
  process.kill(stateOf(world, session?.id).supervisor?.pid ?? NaN, 'SIGKILL');
  assert.match((await sending).stderr, 'api is not running');
  world.program('claude', standIn);
  await world.ok(['restart', 'api']);
  await world.ok(['wait', 'api']);
  assert.equal(agent.prompts().slice(1), ['second']);
});

test('time asleep does not count toward the timeout, and the time before it does', async () => {
  const { world } = await sleepyWorld({ settings: '[sandbox]\ntimeout = "1h"' });
  const [{ id } = {}] = await world.json<SessionJson[]>(['hibernate', '--json', 'api']);
  const seconds = (): number => stateOf(world, id).usage?.seconds ?? NaN;
  const [before, asleepAt] = [seconds(), Date.now()];
  await until('some time to have passed', () => Date.now() - asleepAt > 2000);
  const wokenAt = Date.now();
  await world.ok(['attach', 'api']);
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);
  assert.ok(seconds() > before && seconds() < before + (Date.now() - wokenAt) / 1000, `${before}, then ${seconds()}`);
});

test('it wakes with the tokens that another session has refreshed, and keeps them after a logout', async () => {
  const world = new World({ settings: REAL_KEYS });
  installStandIn(world, 'claude');
  const file = '.claude/.credentials.json';
  const signIn = (token: string): string => JSON.stringify({ claudeAiOauth: { accessToken: token } });
  saveSignIn(world, 'claude', { files: { [file]: signIn('first-token-of-the-set') } });
  await world.ok(['new', '-n', 'api', 'claude']);
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);
  await world.ok(['run', '-s', 'claude'], { input: `echo '${signIn('refreshed-token-of-the-set')}' > ~/${file}` });
  const inside = (): Promise<string> => world.ok(['shell', 'api', 'sh', '-c', `cat ~/${file}`]);
  assert.match(await inside(), 'refreshed-token');
  await world.ok(['hibernate', 'api']);
  await world.ok(['logout', 'claude']);
  assert.match(await inside(), 'refreshed-token');
});

test('stop ends one that a key has just woken, and one whose agent is still starting', async () => {
  const { world, window } = await sleepyWorld();
  const assertStops = async (): Promise<void> => {
    await world.ok(['stop', 'api']);
    assert.equal([(await world.session('api'))?.status, runDirs(world)], ['stopped', []]);
  };
  const [session] = await world.json<SessionJson[]>(['hibernate', '--json', 'api']);
  await Promise.all([world.tmux('send-keys', '-t', window, 'x'), assertStops()]);

  await world.ok(['restart', 'api']);
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);
  world.program('claude', 'exec sleep 600');
  await world.ok(['attach', 'api']);
  assert.ok(stateOf(world, session?.id).waking);
  await assertStops();
});

test.run();
