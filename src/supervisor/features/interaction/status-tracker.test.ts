import * as assert from 'uvu/assert';
import { tests } from '../../../../fixtures/harness/index.ts';
import { agents } from '../../../agents/table.ts';
import { keysIn, lineLengthAfter } from './keys.ts';
import { Screen } from './screen.ts';
import { StatusTracker } from './status-tracker.ts';

const test = tests('status without an input box');

/** The activity after that output and that much silence. */
async function after(output, silenceMs, rules) {
  const screen = new Screen(40, 10);
  const tracker = new StatusTracker(rules);
  await screen.write(output);
  for (let now = 0; now <= silenceMs; now = tracker.dueAt)
    tracker.observe(screen.view(), now, output ? now : undefined);
  return tracker.activity;
}

test('a custom command works while it prints, whatever it prints', async () => {
  assert.equal([await after('', 500), await after('', 1000)], ['starting', 'idle']);
  assert.equal([await after('x', 500), await after('❯ 1. Yes\r\nesc to cancel', 2000)], ['working', 'idle']);
});

test('a custom command that reports its state is believed', async () => {
  const report = (fields) => `\x1b]7501;${fields}\x07`;
  assert.is(await after(report('state=working'), 60_000), 'working');
  assert.is(await after(report('state=blocked:kind=question'), 100), 'waiting');
  assert.is(await after(report('state=blocked:id=task'), 2000), 'idle');
  assert.is(await after(report('state=working') + report('state=clear'), 2000), 'idle');
  assert.is(await after('\x1b]9;4;3\x07', 60_000), 'working');
  assert.is(await after('\x1b]9;4;3\x07\x1b]9;4;0\x07', 2000), 'idle');
});

test('a reported success stands until new work, and a program can take its error back', async () => {
  const screen = new Screen(40, 10);
  const reported = async (...states) => {
    await screen.write(states.map((state) => `\x1b]7501;state=${state}\x07`).join(''));
    return [screen.view().report, screen.view().reportText];
  };
  assert.equal(await reported('working', `error:msg=${btoa('no credit')}`), ['error', 'no credit']);
  assert.equal(await reported('idle'), ['idle', '']);
  assert.equal(await reported('working', 'done', 'idle'), ['done', '']);
  assert.equal(await reported('working', 'idle'), ['idle', '']);
});

test('an agent that is slow to start is not idle, and its first-run dialog is a question', async () => {
  const { status } = agents.claude.interaction;
  assert.is(await after('\x1b[?2004h', 120_000, status), 'starting');
  assert.is(await after('\x1b[?2004h', 120_000, { ...status, inputBox: undefined }), 'starting');
  assert.is(await after(' Select login method:\r\n ❯ 1. Account\r\n   2. Console', 1000, status), 'waiting');
});

test("OpenCode's turn is not over until the screen shows how it ended", async () => {
  const box = '  ┃\r\n  ┃  \x1b7\r\n  ╹▀▀▀▀\r\n';
  const idleAfter = async (closing) => {
    const screen = new Screen(60, 12);
    const tracker = new StatusTracker(agents.opencode.interaction.status);
    await screen.write(`  ┃  task\r\n\r\n     ▣  Build · Sonnet 4.5${closing}\r\n\r\n${box}   ■■■⬝⬝⬝  esc interrupt`);
    assert.is(tracker.observe(screen.view(), 0, 0), 'working');
    await screen.write('\x1b[2K\x1b8');
    tracker.observe(screen.view(), 0, 0);
    return tracker.dueAt;
  };
  const closings = [' · 962ms', ' · 1.1s', ' · 2m 5s', ' · interrupted', ''];
  assert.equal(await Promise.all(closings.map(idleAfter)), [200, 200, 200, 200, 3000]);
});

test("Gemini CLI's dialog about a limit is a question, though its title says that it works", async () => {
  const { status } = agents.gemini.interaction;
  const title = '\x1b]0;✦  Working…\x07';
  const dialog = ['╭──╮', '│ Usage limit reached.', '│ /model to switch', '│ ● 1. Keep trying', '│   2. Stop', '╰──╯'];
  assert.is(await after(title + dialog.join('\r\n'), 1000, status), 'waiting');
  assert.is(await after(title + [...dialog, ' > '].join('\r\n'), 1000, status), 'working');
  assert.equal(status.failureDialog({ title: '✦', rows: dialog }), { message: 'Usage limit reached.', giveUp: '2' });
});

test("the terminal's own messages are no keys, and Enter ends a half-typed line", () => {
  assert.is(keysIn(Buffer.from('\x1b[I\x1b[<35;1;2Ma\x1b[?1;2c\x1b]11;rgb:0/0/0\x1b\\\x1b[3;4R\x1b[A')), 'a\x1b[A');
  const lengths = ['ab', 'ab\x7f\x7f', 'ab\r', '\x1b[D', '\x1b[A'].map((keys) => lineLengthAfter(0, keys));
  assert.equal(lengths, [2, 0, 0, 0, 1]);
});

test.run();
