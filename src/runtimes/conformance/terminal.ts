import * as assert from 'uvu/assert';
import type { Topic } from './subject.ts';

export const terminal: Topic = (test, setUp) => {
  test('terminal: it has its size from the start, follows a resize, and passes colour and Ctrl-C', async () => {
    const { world } = await setUp();
    const script = `echo "size $(stty size)"; printf '\\033[31mred\\033[m 漢字\\n'
      trap 'echo "now $(stty size)"' WINCH; trap 'exit 4' INT; echo ready; while :; do sleep 0.05; done`;
    const window = await world.terminal(['sandmux', 'run', 'sh', '-c', script], { columns: 100, rows: 30 });
    assert.match(await window.sees('ready'), 'size 30 100');
    assert.match(await window.screen({ colours: true }), '\x1b[31mred\x1b[39m 漢字');
    await window.resize(90, 20);
    await window.sees('now 20 90');
    await window.press('C-c');
    await window.sees('[exit 4]');
  });

  test('terminal: every key reaches the command at once, also those with which an engine detaches', async () => {
    const { world } = await setUp();
    const script = `process.stdin.setRawMode(true); console.log('ready');
      process.stdin.on('data', (keys) => process.stdout.write(keys.toString('hex')))`;
    const window = await world.terminal(['sandmux', 'run', 'node', '-e', script]);
    await window.sees('ready');
    await window.press('C-p');
    await window.sees(/^10$/m);
    await window.press('C-q');
    await window.sees(/^1011$/m);
    const controls = Buffer.from(Array.from({ length: 32 }, (_, code) => code));
    await window.type(`${controls.toString()}é`);
    await window.sees(`1011${controls.toString('hex')}c3a9`);
  });

  test('terminal: no byte is lost when the command exits at once', async () => {
    const { world } = await setUp();
    const window = await world.terminal(['sandmux', 'run', 'seq', '100000', '101500']);
    await window.sees('[exit 0]');
    const numbers = (await window.tmux('capture-pane', '-p', '-S', '-')).match(/^1\d{5}$/gm);
    assert.equal(
      numbers,
      Array.from({ length: 1501 }, (_, index) => String(100000 + index)),
    );
  });

  test('shell: it opens beside the command, with its files, processes, variables and limits on writing', async () => {
    const subject = await setUp('env = ["FLAVOUR=mint"]');
    const { world } = subject;
    await subject.start('a', 'echo shared > /tmp/note; exec sleep 4001');
    const window = await world.terminal(['sandmux', 'shell', 'a'], { columns: 160, rows: 24 });
    await window.sees(/[$#] *$/m);
    await window.type('echo "<$(cat /tmp/note) $FLAVOUR $(pgrep -c sleep) $(ls)>"; touch /etc/x; exit 6\r');
    const screen = await window.sees('[exit 6]');
    assert.match(screen, '<shared mint 1 README.md>');
    assert.match(screen, 'Read-only file system');
    const piped = await world.sandmux(['shell', 'a', 'sh', '-c', 'cat /tmp/note -; echo e >&2; exit 7'], {
      input: 'in\n',
    });
    assert.equal(piped, { code: 7, stdout: 'shared\nin\n', stderr: 'e\n' });
    assert.is((await subject.processes('sleep 4001')).length, 1);
  });
};
