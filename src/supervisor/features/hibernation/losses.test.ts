import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { assertStaysAwake, sleepyWorld, turn, untilHibernated } from '../../../../fixtures/hibernation.ts';
import { FAKE_KEYS } from '../../../../fixtures/model-server/index.ts';
import { installStandIn } from '../../../../fixtures/stand-in/index.ts';
import { windowShows } from '../../../../fixtures/window.ts';

const test = tests('what keeps a session awake');

test('a turn, a question, unsent text, a queue and a blocked host', async () => {
  const { world, window } = await sleepyWorld();
  await world.ok(['send', 'api', '[[hold go]] [[ask Sure?]]']);
  await world.untilStatus('api', 'working');
  await assertStaysAwake(world, 'it is in a turn');
  world.write('go', '');
  await world.untilStatus('api', 'waiting');
  await assertStaysAwake(world, 'it waits for an answer');
  await world.tmux('send-keys', '-t', window, '1');
  await world.untilStatus('api', 'idle');
  await world.tmux('send-keys', '-t', window, 'draft');
  await windowShows(world, 'api', 'draft');
  await assertStaysAwake(world, 'unsent text');
  await world.tmux('send-keys', '-t', window, 'C-u');
  await turn(world, '[[run curl -s http://blocked.test]]');
  await assertStaysAwake(world, 'blocked blocked.test');
  await world.ok(['deny', 'api', 'blocked.test']);
  // As a `send` leaves it that is killed before it has told the supervisor.
  const id = (await world.session('api'))?.id;
  world.write(join(world.stateDir, `files/${id}/prompts/0000000009.json`), '{"version":1,"text":"later"}');
  await assertStaysAwake(world, 'a prompt is queued');
});

for (const runtime of ['bwrap', 'host']) {
  test(`a process that a turn left running, but not the agent's own helper, under ${runtime}`, async () => {
    const { world } = await sleepyWorld({}, ['--runtime', runtime]);
    // Like `npx`, it starts its server only after the first prompt.
    const launcher = 'until [ -e pid ]; do sleep 0.05; done; sleep 600; exit';
    const helper = `require('child_process').spawn('sh', ['-c', '${launcher}']);`;
    world.program('claude', world.read(join(world.bin, 'claude')).replace('\n', `\n${helper}\n`));
    await world.ok(['restart', 'api']);
    await turn(world, '[[run tail -f /dev/null >/dev/null 2>&1 & echo $! > pid]]');
    await assertStaysAwake(world, /a process is still running in it: tail\n/);
    await turn(world, '[[run kill $(cat pid)]]');
    await world.ok(['hibernate', 'api']);
    await turn(world, 'again');
  });
}

test('a process that setup left running', async () => {
  const settings = '[sandbox]\nsetup = "tail -f /dev/null &"';
  await assertStaysAwake((await sleepyWorld({ settings }, ['-w', 'fix'])).world, 'still running in it: tail');
});

test('a shell, a window in view, and a /tmp that cannot be kept, each only while it lasts', async () => {
  const { world } = await sleepyWorld();
  const shell = await world.terminal(['sandmux', 'shell', 'api', 'sh', '-c', 'echo opened; read _']);
  await shell.sees('opened');
  await assertStaysAwake(world, 'a shell is open');
  await shell.press('Enter');
  await shell.sees('[exit 0]');
  await turn(world, '[[run echo x > /tmp/locked; chmod 0 /tmp/locked]]');
  await assertStaysAwake(world, /its \/tmp cannot be kept: .*locked/);

  const terminal = await world.terminal(['sandmux', 'attach', 'api']);
  await terminal.sees('turn done');
  world.write(world.settingsFile, '[sandbox]\nhibernate_after = "1s"');
  await world.tmux('new-window', '-d', 'cat');
  await world.ok(['restart', 'api']);
  await world.ok(['attach', 'api']);
  // It may have hibernated before its window came into view.
  await turn(world, 'in view');
  await assertStaysAwake(world, 'its window is in view');
  await terminal.close();
  await untilHibernated(world);
});

test('a published port', async () => {
  await assertStaysAwake((await sleepyWorld({}, ['--publish', '3000'])).world, 'it publishes port 3000');
});

for (const hidden of [true, false]) {
  test(`a sign-in that was made inside, with hide_keys = ${hidden}`, async () => {
    const tokens = JSON.stringify({ claudeAiOauth: { accessToken: 'sk-ant-oat01-made-inside-the-session' } });
    const signIn = `[[run echo '${tokens}' > ~/.claude/.credentials.json]]`;
    const { world } = await sleepyWorld({ settings: `[sandbox]\nhide_keys = ${hidden}` }, [], signIn);
    await assertStaysAwake(world, 'a sign-in that exists only in RAM');
  });
}

test('a job that the project keeps for the agent', async () => {
  const { world } = await sleepyWorld();
  world.write('.claude/scheduled_tasks.json', '{"tasks":[{"id":"1","cron":"0 9 * * *","prompt":"look"}]}');
  await assertStaysAwake(world, 'claude has scheduled a wake-up');
});

test('an agent that cannot resume, unless nothing has been said to it', async () => {
  const world = new World({ env: FAKE_KEYS });
  const agent = installStandIn(world, 'claude', 'vibe');
  await world.ok(['new', '-n', 'api', 'claude']);
  await world.ok(['new', '-n', 'vibe', 'vibe']);
  await world.ok(['new', '-n', 'job', 'sleep', '600']);
  await assertStaysAwake(world, 'cannot tell whether vibe holds unsent text', 'vibe');
  await assertStaysAwake(world, 'sandmux cannot resume its command', 'job');
  await world.ok(['wait', 'api']);
  await world.ok(['hibernate', 'api']);
  await turn(world, 'not saved');
  await until('the prompt', () => agent.prompts().length === 1);
  await assertStaysAwake(world, 'claude has saved no conversation');
  await world.ok(['stop', 'api']);
  assert.match((await world.sandmux(['hibernate', 'api'])).stderr, 'api is not running');
});

test.run();
