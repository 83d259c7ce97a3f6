import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { isSupervisor, processes } from '../../fixtures/faults/aftermath.ts';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';

const test = tests('a supervisor on standby');

const supervisors = (): number[] => processes().flatMap((found) => (isSupervisor(found) ? found.pid : []));
const helpers = (): number => processes().filter(({ argv }) => argv.some((arg) => arg.endsWith('listen.cjs'))).length;

/** A tmux that would keep a dead pane. */
async function livedIn(): Promise<World> {
  const world = new World();
  world.write('../.tmux.conf', 'set -g remain-on-exit on\n');
  await world.tmux('new-session', '-d', '-n', 'own', 'cat');
  return world;
}

async function untilStandby(): Promise<number> {
  await until('a supervisor with its helper', () => supervisors().length === 1 && helpers() > 0);
  return supervisors()[0];
}

function untilNothingRuns(): Promise<unknown> {
  return until('the supervisor to end', () => supervisors().length === 0);
}

async function untilNothingLeft(world: World, windows = ['own']): Promise<void> {
  const run = join(world.runtimeDir, 'sandmux/run');
  let left = '';
  await until(
    () => `nothing to be left: ${left}`,
    async () => {
      const names = (await world.tmux('list-windows', '-a', '-F', '#W')).split('\n').sort();
      left = JSON.stringify([supervisors(), helpers(), existsSync(run) ? readdirSync(run) : [], names]);
      return left === JSON.stringify([[], 0, [], windows]);
    },
  );
}

test('it is no session, and leaves nothing when the plan is refused or the launcher is killed', async () => {
  const world = await livedIn();
  world.write('sandbox.toml', '[sandbox]\nnetwork = "open"\n');
  for (const ending of ['refuse', 'kill']) {
    const terminal = await world.terminal(['sandmux', 'new', 'cat']);
    await terminal.sees('[y/N]');
    await untilStandby();
    assert.equal(await world.json(['list', '--json']), []);
    const launcher = processes().find(({ argv }) => argv[0] === 'node' && argv.includes('new'));
    if (ending === 'kill') process.kill(launcher.pid, 'SIGKILL');
    else await terminal.press('n', 'Enter');
    await untilNothingLeft(world);
  }
});

test('the form has one only while it is open, and its launch takes that one', async () => {
  const world = await livedIn();
  const agent = installStandIn(world, 'claude');
  const dashboard = await world.dashboard();
  assert.equal(supervisors(), []);
  await dashboard.press('n');
  await untilStandby();
  await dashboard.press('Escape');
  await untilNothingLeft(world, ['own', 'sandmux']);

  await dashboard.press('n');
  const pid = await untilStandby();
  const shown = (window) => world.tmux('capture-pane', '-p', '-S', '-', '-t', `sandmux:${window}`);
  await until('its notice', async () => (await shown('starting')).includes('a new session is about to start'));
  await world.tmux('send-keys', '-t', 'sandmux:starting', 'stray', 'Enter');
  await dashboard.press('Enter');
  const session = await world.untilStatus('claude', 'idle');
  assert.is(session.pid, pid);
  await world.ok(['send', 'claude', 'first']);
  await world.ok(['wait', 'claude']);
  assert.equal(agent.prompts(), ['first']);
  assert.not.match(await shown(session.window), 'about to start');
  await world.ok(['stop', 'claude']);

  await dashboard.press('n');
  await untilStandby();
  await world.tmux('kill-window', '-t', 'sandmux:starting');
  await untilNothingRuns();
  await dashboard.press('Enter');
  await world.untilStatus('claude-2', 'idle');
  await world.ok(['stop', 'claude-2']);
  await untilNothingLeft(world, ['own', 'sandmux']);
});

test('stop closes its window while the launcher is still busy with a checkout', async () => {
  const world = await livedIn();
  const gate = world.write(join(world.root, 'gate'), '');
  world.program(
    'git',
    `case "$*" in *read-tree*) while [ -e ${gate} ]; do sleep 0.05; done;; esac\nexec /usr/bin/git "$@"`,
  );
  const launch = world.sandmux(['new', '-w', 'a', 'cat']);
  await untilStandby();
  await world.untilStatus('a', 'starting');
  await world.ok(['stop', 'a']);
  await untilNothingRuns();
  rmSync(gate);
  assert.match((await launch).stderr, 'stopped before it had started');
  await untilNothingLeft(world);
});

test('a session that needs no bridge keeps no helper', async () => {
  const world = new World({ settings: '[profiles.web]\nnetwork = "open"\n' });
  await world.ok(['new', '--runtime', 'host', 'cat']);
  await world.ok(['new', '-p', 'web', 'cat']);
  await until('the helpers to end', () => supervisors().length === 2 && helpers() === 0);
});

test.run();
