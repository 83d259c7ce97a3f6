import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';

const test = tests('the relay in tmux');

/** Prints a clipboard write, a clipboard read and a rename in a tmux that allows them all, and shows any reply. */
async function tryTerminal(clipboard) {
  const world = new World({ settings: `[sandbox]\nclipboard = ${clipboard}` });
  world.write(
    'try.sh',
    String.raw`read go; printf '\033]52;c;bmV3\007\033]52;c;?\007\033krenamed\033\\\033[c'; exec cat`,
  );
  const { window } = await world.json(['new', '--json', '-n', 'a', 'sh', 'try.sh']);
  await world.sh(`tmux set -s set-clipboard on; tmux set -p -t ${window} allow-rename on; tmux set-buffer secret`);
  await world.tmux('send-keys', '-t', window, 'Enter');
  // tmux answers in order, so the answer to the last question shows that no other is on its way.
  await world.untilLogs('a', '^[[?');
  assert.not.match(await world.logs('a'), ']52');
  assert.not.match(await world.tmux('display-message', '-p', '-t', window, '#{window_name}'), 'renamed');
  return world.tmux('show-buffer');
}

test('a sandbox can write the clipboard where the setting allows it, and never read it', async () => {
  assert.is(await tryTerminal(true), 'new');
  assert.is(await tryTerminal(false), 'secret');
});

test.run();
