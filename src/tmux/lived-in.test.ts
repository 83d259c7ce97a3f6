import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';

const test = tests('a lived-in tmux.conf');

const CONFIG = `
set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g remain-on-exit on
set -g destroy-unattached on
set -s exit-unattached on
set -g default-command 'echo wrong'
set -g automatic-rename on
set -g allow-rename on
set -s command-alias[100] 'new-window=split-window'
set -s command-alias[101] 'list-sessions=choose-tree'
set -s command-alias[102] 'rename-window=command-prompt'
set-hook -ga after-new-window 'split-window -d "sleep 100"'
set-hook -ga after-new-window 'command-prompt -I "#{window_name}" "rename-window %%"'
set-hook -g after-new-session 'display-message -p "welcome 1 2"'
set-hook -g after-display-message 'list-windows -a'
set-hook -g after-list-sessions 'display-message -p noise'
set-hook -g after-list-panes 'display-message -p "a b c d"'
set-hook -g after-set-option 'display-message -p noise'
set-hook -g after-select-window 'select-pane -t no-such-pane'
set -g no-such-option on
`;

test('sessions start, are named, are attached to and end', async () => {
  const world = new World();
  world.write('../.tmux.conf', CONFIG);
  const start = (name) => world.json(['new', '--json', '-n', name, 'sh', '-c', `echo ${name} is up; exec sleep 100`]);
  const nameOf = async ({ window }) => (await world.tmux('display', '-p', '-t', window, '#W')).split('\n')[0];

  const sessions = [await start('first'), await start('unattached')];
  const terminal = await world.terminal(['sandmux', 'attach', 'unattached']);
  await terminal.sees('unattached is up');
  sessions.push(await start('attached'));
  assert.is(new Set(sessions.map(({ window }) => window)).size, 3);
  for (const session of sessions) {
    assert.match(session.window, /^@\d+$/);
    await until(`the name of ${session.name}`, async () => (await nameOf(session)).endsWith(` ${session.name}`));
  }
  await world.ok(['stop', 'first']);
  await until('the window to close', async () => !(await world.tmux('lsw', '-a')).includes('first'));
});

test.run();
