import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';
import { request } from '../../records/control.ts';
import { findSession } from '../../records/list.ts';

const test = tests('inbox, next and notifications');

function setUp(settings) {
  const world = new World({ settings });
  const standIn = installStandIn(world, 'claude', 'codex', 'gemini', 'opencode');
  const question = (name, text) =>
    until(`${name} to ask "${text}"`, () =>
      findSession(world.env, name).state.inbox.find(({ detail }) => detail.includes(text)),
    );
  const answer = (name, item, key) => request(findSession(world.env, name), 'answer', item.id, key);
  return { world, standIn, question, answer };
}

for (const agent of ['claude', 'codex', 'gemini', 'opencode']) {
  test(`${agent}: a question is answered with one key, and a stale answer is refused`, async () => {
    const { world, standIn, question, answer } = setUp();
    await world.ok(['new', '-n', 'a', '--prompt', '[[ask Read it?]] [[ask Delete it?]]', agent]);
    const first = await question('a', 'Read it?');
    await answer('a', first, '1');
    const second = await question('a', 'Delete it?');
    assert.match(await answer('a', first, '1').catch((error) => error.message), 'nothing was sent');
    await answer('a', second, second.choices.at(-1).key);
    await world.ok(['wait', 'a', '--for', 'idle']);
    assert.equal(
      standIn.events('answer').map(({ text }) => text),
      ['yes', 'no'],
    );
  });
}

test('the inbox is oldest first, and next and the suggested bindings go there and back', async () => {
  const { world, question } = setUp();
  assert.equal(await world.json(['inbox', '--json']), []);
  assert.is((await world.sandmux(['next'])).code, 1);
  const terminal = await world.dashboard({ columns: 120, rows: 30 });
  for (const name of ['young', 'old']) await world.ok(['new', '-n', name, 'gemini']);
  for (const name of ['old', 'young']) {
    await world.ok(['send', name, `[[ask Is it ${name}?]]`]);
    await question(name, name);
  }
  assert.equal(await world.json(['inbox', '--json']), [
    { session: 'old', kind: 'question', detail: 'Is it old?' },
    { session: 'young', kind: 'question', detail: 'Is it young?' },
  ]);

  const conf = world.write('../tmux.conf', await world.ok(['tmux-conf']));
  await world.sh(`tmux source-file ${conf}; tmux source-file ${conf}`);
  assert.is((await world.tmux('show-options', '-gv', 'status-right')).split('sandmux').length, 2);
  await world.tmux('set-option', '-g', 'status-interval', '1');
  await terminal.sees(/2 waiting\n?$/);
  await terminal.press('C-b', 'W');
  await terminal.sees('prompt: [[ask Is it old?]]');
  await terminal.stopsSeeing('quit');
  await terminal.press('C-b', 'P');
  await terminal.sees('quit');
  await terminal.sees('┌');
  await terminal.press('q');
  // The popup takes every key until its frame has gone.
  await terminal.stopsSeeing('┌');
  await terminal.press('C-b', 'S');
  await terminal.sees('quit');
});

test('a session that starts to wait rings the bell', async () => {
  const { world } = setUp();
  await world.ok(['new', '-n', 'other', 'cat']);
  const { window } = await world.json(['new', '--json', '--prompt', '[[ask Sure?]]', 'claude']);
  await until(
    'the bell',
    async () => (await world.tmux('display-message', '-p', '-t', window, '#{window_bell_flag}')) === '1',
  );
});

test('the notify command gets the details as variables, unless the window is being looked at', async () => {
  const { world, question, answer } = setUp(
    `notify_command = 'echo "$SANDMUX_SESSION $SANDMUX_EVENT $SANDMUX_DETAIL" >> notes'`,
  );
  const notes = (count) =>
    until(`${count} notes`, () => {
      const lines = existsSync(join(world.home, 'notes')) ? world.read('../notes').trim().split('\n') : [];
      return lines.length >= count && lines;
    });
  await world.ok(['new', '-n', 'a', '--prompt', '[[ask $(touch bad)?]]', 'gemini']);
  await notes(1);
  await answer('a', await question('a', 'bad'), '1');
  await notes(2);

  const terminal = await world.terminal(['sandmux', 'attach', 'a']);
  await terminal.sees('turn done');
  await world.ok(['send', 'a', 'watched']);
  await world.ok(['wait', 'a']);
  await world.ok(['new', '-n', 'b', '--prompt', '[[exit 0]]', 'gemini']);
  assert.equal(await notes(3), [
    'a question $(touch bad)?',
    'a finished It has finished',
    'b ended Its command has ended',
  ]);
});

test.run();
