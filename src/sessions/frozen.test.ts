import * as assert from 'uvu/assert';
import { afterTest, tests, World } from '../../fixtures/harness/index.ts';
import { isAlive } from '../base/process-identity.ts';
import { signalIfThere } from '../base/process-tree.ts';
import { findSession } from '../records/list.ts';

const test = tests('a frozen supervisor');

test('no command and no dashboard hangs, stop ends it, and what was reported as failed is not done later', async () => {
  const world = new World({ settings: '[sandbox]\nnetwork = "restricted"\n' });
  await Promise.all(['thawed', 'stopped'].map((name) => world.ok(['new', '-n', name, 'cat'])));
  const [thawed, stopped] = ['thawed', 'stopped'].map((name) => findSession(world.env, name).state);
  // The server too, since tmux continues a pane's process that has stopped.
  const frozen = [thawed.tmux.server, thawed.supervisor, stopped.supervisor];
  const thaw = () => frozen.filter(isAlive).forEach(({ pid }) => signalIfThere(pid, 'SIGCONT'));
  afterTest(thaw);
  for (const { pid } of frozen) process.kill(pid, 'SIGSTOP');

  const useDashboard = async () => {
    const terminal = await world.terminal(['sandmux', '--popup']);
    await terminal.sees(/thawed[^]*quit/);
    await terminal.press('q');
    await terminal.sees('[exit 0]');
  };
  const refused = [
    ['allow', 'thawed', 'late.test'],
    ['logs', 'thawed'],
    ['wait', 'thawed', '--for', 'stopped'],
  ];
  const [queued, outcomes] = await Promise.all([
    world.json(['send', '--json', 'thawed', 'hello']),
    Promise.all(refused.map((args) => world.sandmux(args))),
    world.ok(['stop', 'stopped']),
    useDashboard(),
  ]);
  assert.equal(queued, { session: 'thawed', queued: true });
  for (const { code, stderr } of outcomes) {
    assert.match(stderr, /supervisor of thawed, process \d+, does not answer\n.*sandmux restart thawed/);
    assert.is(code, 1);
  }
  assert.not.ok(isAlive(stopped.supervisor));

  thaw();
  await world.untilLogs('thawed', 'hello\nhello');
  const reply = await world.sandmux(['shell', 'thawed', '--', 'curl', '-s', 'http://late.test/']);
  assert.match(reply.stdout, /sandmux allow thawed late\.test/, reply.stderr);
});

test.run();
