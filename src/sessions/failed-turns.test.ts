import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { talkingWorld } from '../../fixtures/model-server/talk.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import { request } from '../records/control.ts';
import { findSession } from '../records/list.ts';

const test = tests('failed turns and answers');
const FAILING = 'one [[hold go]] [[fail error.txt]]';

test('a failed turn holds its queue across commands and a restart, until it is continued, replaced or skipped', async () => {
  const world = new World({ env: { OPENAI_API_KEY: 'sk-a-key-that-must-not-show' } });
  const standIn = installStandIn(world, 'codex');
  const failedWait = async () => {
    const { code, stdout, stderr } = await world.sandmux(['wait', 'a']);
    assert.equal([code, stdout], [1, 'waiting\n'], stderr);
    return stderr;
  };
  world.write('error.txt', '401: Incorrect API key sk-a-key-that-must-not-show');
  await world.ok(['new', '-n', 'a', '--prompt', FAILING, 'codex']);
  await world.ok(['send', 'a', 'two']);
  world.write('go', '');
  assert.match(await failedWait(), /not accepted: 401: Incorrect API key \*+\n.*sandmux login codex/);
  assert.is(await world.ok(['wait', 'a', '--for', 'idle,waiting']), 'waiting');

  await world.ok(['send', 'a', '/login']);
  await failedWait();
  await world.tmux('send-keys', '-t', findSession(world.env, 'a').state.tmux.pane, '/model', 'Enter');
  await world.untilLogs('a', 'prompt: /model\nturn done');
  await world.ok(['restart', 'a']);
  await failedWait();
  assert.equal(standIn.prompts(), [FAILING, '/login', '/model']);

  const terminal = await world.dashboard();
  await terminal.sees(/\? waiting[^]*◆ a +The key or sign-in[^]*c continue/);
  rmSync(join(world.project, 'error.txt'));
  await terminal.press('c');
  await terminal.sees('Trying the turn again');
  assert.is(await world.ok(['wait', 'a']), 'idle');
  assert.equal(standIn.prompts().slice(3), [FAILING, 'two']);

  for (const [way, expected] of [
    [() => world.ok(['send', 'a', 'instead']), ['instead', 'held']],
    [() => terminal.press('i').then(skip), ['held']],
  ]) {
    rmSync(join(world.project, 'go'));
    world.write('error.txt', '429 Too Many Requests');
    for (const text of [FAILING, 'held']) await world.ok(['send', 'a', text]);
    world.write('go', '');
    await failedWait();
    const before = standIn.prompts().length;
    await way();
    assert.is(await world.ok(['wait', 'a', '--for', 'idle']), 'idle');
    assert.equal(standIn.prompts().slice(before), expected);
  }
  async function skip() {
    await terminal.sees(
      /❯ a +error[^]*\n A rate or usage limit was reached: 429 Too Many Requests\n\n Wait[^]* s skip/,
    );
    await terminal.press('s');
  }
});

const QUICK_AGENT = `[agents.quick]
command = "quick"
working_pattern = "never shown"
input_pattern = "^> ?"
failed_pattern = "^Error: (.*)"`;

for (const [how, report] of [
  ['with no sign of work', ':'],
  ['while the agent reports only that it is idle again', 'printf "\\033]7501;state=%s\\007" working idle'],
]) {
  test(`a typed prompt that fails ${how} is a failed turn`, async () => {
    const world = new World({ settings: QUICK_AGENT });
    const turn = `${report}; [ "$line" = good ] && echo Done || echo "Error: $line"`;
    world.write(join(world.bin, 'quick'), `#!/bin/sh\nwhile printf '> '; read -r line; do ${turn}; done`, 0o755);
    await world.ok(['new', '-n', 'a', 'quick']);
    await world.untilStatus('a', 'idle');
    const session = () => findSession(world.env, 'a');
    const type = (text) => world.tmux('send-keys', '-t', session().state.tmux.pane, text, 'Enter');

    for (const cause of ['no credit', 'no model']) {
      await type(cause);
      await world.untilStatus('a', 'waiting');
      const [item] = session().state.inbox;
      assert.match(item.detail, cause);
      await request(session(), 'answer', item.id, 's');
      await world.untilStatus('a', 'idle');
    }
    await type('good');
    await world.untilLogs('a', 'Done');
    assert.is(await world.ok(['wait', 'a']), 'idle');
  });
}

test("an answer picks the option that it names in Claude Code's dialog for adding a directory", async () => {
  const { world } = await talkingWorld();
  await world.ok(['new', '-n', 'a', '--prompt', '/add-dir /usr/share', 'claude']);
  // It shows no selection at first, and takes no key until it does.
  const item = await until('the options', () =>
    findSession(world.env, 'a').state.inbox.find(({ choices }) => choices[0].label !== 'Press Enter'),
  );
  assert.match(item.detail, /^This session .* or one you trust\? \(Adding a new directory: \/usr\/share\)$/);
  assert.equal(item.choices, [
    { key: '1', label: 'No, leave it out' },
    { key: '2', label: 'Yes, add it' },
  ]);
  await request(findSession(world.env, 'a'), 'answer', item.id, '2');
  const next = await until('the next dialog', () =>
    findSession(world.env, 'a').state.inbox.find(({ choices }) => choices[0].label === 'Yes, for this session'),
  );
  await request(findSession(world.env, 'a'), 'answer', next.id, '1');
  await world.untilLogs('a', 'Added /usr/share');
});

test.run();
