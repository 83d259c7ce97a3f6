import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { processes } from '../../../../fixtures/faults/aftermath.ts';
import { tests, until } from '../../../../fixtures/harness/index.ts';
import { runDirs, sleepyWorld, untilHibernated } from '../../../../fixtures/hibernation.ts';
import { startModelServer } from '../../../../fixtures/model-server/index.ts';
import { windowShows } from '../../../../fixtures/window.ts';
import type { Limits } from '../../../limits/limits.ts';
import type { SessionJson } from '../../../records/session.ts';

const test = tests('hibernation');

test('an idle agent hibernates by itself, keeps its window, and a key wakes it with nothing lost', async () => {
  const { world, agent, window } = await sleepyWorld({ settings: '[sandbox]\nhibernate_after = "2s"' });
  await untilHibernated(world);
  const session = await world.session('api');
  assert.equal([session?.status, session?.window, session?.pid], ['idle', window, null]);
  const left = (): string[] => processes().flatMap(({ pid, argv }) => (pid > process.pid ? (argv[0] ?? []) : []));
  await until('the supervisor to be gone', () => !left().some((program) => /(node|bwrap)$/.test(program)));
  await windowShows(world, 'api', 'turn done');
  assert.match(await world.logs('api'), 'turn done');
  assert.is(await world.ok(['wait', 'api']), 'idle');

  await world.tmux('send-keys', '-t', window, 'h');
  await world.tmux('send-keys', '-t', window, 'éllo x', 'BSpace', 'there', 'Enter');
  await until('the typed prompt', () => agent.prompts().length > 1);
  assert.equal(agent.prompts(), ['[[save first]]', 'héllo there']);
  const [first, second] = agent.events('start').map(({ args = [] }) => args.toSorted());
  assert.equal(second, first?.map((arg) => arg.replace('--session-id=', '--resume=')).toSorted());
  assert.match(await world.logs('api'), 'prompt: [[save first]]');
});

test('variables, /tmp, a throwaway workspace, hosts and limits are as they were, and setup does not run again', async () => {
  const server = await startModelServer();
  const settings = `[sandbox]\nworkspace = "throwaway"\ntimeout = "1h"\nenv = ["PASSED"]\nsetup = "echo ran >> ~/setups"`;
  const write = 'mkdir /tmp/d; echo $GIVEN > /tmp/d/f; chmod 750 /tmp/d/f; ln -s d/f /tmp/l; echo mine > made';
  const { world } = await sleepyWorld(
    { settings, env: { PASSED: 'passed-at-launch' } },
    ['-w', 'fix', '-e', 'GIVEN=given-at-launch'],
    `[[run ${write}; echo shared > /dev/shm/s]]`,
  );
  await world.ok(['allow', 'api', `127.0.0.1:${server.port}`]);
  await world.ok(['continue', 'api', '--timeout', '2h']);
  const [asleep] = await world.json<SessionJson[]>(['hibernate', '--json', 'api']);
  assert.is(asleep?.hibernated, true);
  assert.is((await world.exec(['grep', '-rl', 'at-launch', world.home])).stdout, '');

  const fetch = `curl -s -o /dev/null -w '%{http_code}' --noproxy '' ${server.url}`;
  const look = `echo $PASSED $GIVEN; cat /tmp/l made /dev/shm/s ~/setups; stat -c %a /tmp/d/f; ${fetch}`;
  const seen = await world.ok(['shell', 'api', 'sh', '-c', look], { env: { PASSED: 'other', GIVEN: 'other' } });
  assert.is(seen, 'passed-at-launch given-at-launch\ngiven-at-launch\nmine\nshared\nran\n750\n404');

  await world.ok(['hibernate', 'api']);
  const { limits } = await world.json<{ limits: Limits }>(['continue', '--json', 'api', '--timeout', '3h']);
  assert.is(limits.timeoutSeconds, 3 * 3600);
  await world.ok(['hibernate', 'api']);
  assert.match((await world.sandmux(['continue', 'api', '--timeout', '2h'])).stderr, 'below the present limit of 3h');
  await world.ok(['hibernate', 'api']);
  await world.ok(['stop', '--all']);
  assert.equal([readdirSync(join(world.dataDir, 'throwaway')), runDirs(world)], [[], []]);
});

test('the dashboard hibernates it, shows its screen, and sees its window close', async () => {
  const { world, window } = await sleepyWorld();
  const terminal = await world.dashboard();
  await terminal.press('z');
  await terminal.sees(/api +○ idle .* hibernated[^]*turn done/);
  await world.tmux('kill-window', '-t', window);
  assert.not.match(await terminal.sees(/api +■ stopped/), /interrupted|hibernated/);
  await until('the sweep', () => runDirs(world).length === 0);
});

test.run();
