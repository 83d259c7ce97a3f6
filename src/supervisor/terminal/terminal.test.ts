import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';

const test = tests('a session feels like the bare command');

/** Starts the script in a session, attaches a terminal from outside tmux, and waits until it prints "ready". */
async function attached(script, { world = new World(), size = undefined } = {}) {
  const terminal = await world.terminal(['sandmux', 'new', '--attach', '-n', 'a', 'bash', '-c', script], size);
  await terminal.sees('ready');
  return { world, terminal };
}

test('it has the size of the window, and follows it', async () => {
  const script = 'trap "stty size" WINCH; echo ready; while :; do read -t 0.1 && stty size; done';
  const { terminal } = await attached(script, { size: { columns: 120, rows: 40 } });
  await terminal.press('Enter');
  await terminal.sees('39 120');
  await terminal.resize(200, 50);
  await terminal.sees('49 200');
});

test('colours, wide characters and a bare line feed come through', async () => {
  const { terminal } = await attached(String.raw`stty -onlcr; printf '\e[38;5;208m橙😀\e[0m|\nready'; cat`);
  assert.match(await terminal.screen({ colours: true }), '\x1b[38;5;208m橙😀');
  assert.match(await terminal.screen(), '橙😀|\n     ready');
});

test('Ctrl-C reaches the command, and ends nothing else', async () => {
  const { world, terminal } = await attached('trap "echo caught" INT; echo ready; while :; do sleep 600; done');
  await terminal.press('C-c');
  await terminal.sees('caught');
  assert.ok((await world.session('a')).pid);
});

test('mouse reports, pastes, Shift-Enter and bytes that are no text arrive exactly', async () => {
  const modes = String.raw`\e[?1000h\e[?1006h\e[?2004h\e[>4;2m`;
  const { world, terminal } = await attached(`stty raw -echo; printf '${modes}ready'; cat > typed`);
  const typed = async (text) =>
    until(
      () => `${JSON.stringify(text)} in ${JSON.stringify(world.read('typed'))}`,
      () => world.read('typed').includes(text),
    );
  await terminal.type('\x1b[<0;5;3M');
  await typed('\x1b[<0;5;3M');
  await terminal.type('\x1b[13;2u');
  await until(
    () => `Shift-Enter in ${JSON.stringify(world.read('typed'))}`,
    () => /\x1b\[(13;2u|27;2;13~)/.test(world.read('typed')),
  );
  const text = 'é😀 $x\r'.repeat(10_000);
  await world.exec(['tmux', 'load-buffer', '-', ';', 'paste-buffer', '-p'], { input: text });
  await typed(`\x1b[200~${text}\x1b[201~`);
  await world.tmux('send-keys', '-H', '80', 'ff', '21');
  await until('the bytes', async () => (await world.sh('tail -c 3 typed | od -An -tx1')) === '80 ff 21');
});

test('erasing a wide character in a line takes all its bytes', async () => {
  const { terminal } = await attached('echo ready; head -n1 | od -An -tx1; cat');
  await terminal.type('a橙\x7fb\r');
  await terminal.sees('61 62 0a');
});

test("what scrolls away is in tmux's history", async () => {
  const { world } = await attached('seq 500; echo ready; cat');
  assert.match(await world.tmux('capture-pane', '-p', '-S', '-'), /^1\n2\n3\n/m);
});

test('no byte is lost when the command exits at once', async () => {
  const world = new World();
  const script = 'for i in $(seq 8); do sandmux run --runtime host seq 5000; sandmux run seq 5000; done';
  const { stdout } = await world.exec(
    ['script', '-qec', script, '/dev/null'].toSpliced(
      0,
      0,
      'sh',
      '-c',
      'sleep 600 | { "$@"; pkill -P $$ -x sleep; }',
      'sh',
    ),
  );
  const once = Array.from({ length: 5000 }, (_, index) => `${index + 1}\r\n`).join('');
  const printed = stdout.replace(/^sandmux: warning: .*\r\n/gm, '');
  assert.is(printed.length, once.length * 16);
  assert.ok(printed === once.repeat(16));
});

test("`run` never gives a sandbox the user's own terminal, and leaves that as it found it", async () => {
  const world = new World();
  const device = 'stat -Lc %t:%T /dev/stdin /dev/stderr';
  const script = `stty -g > before; ${device} > own; sandmux run sh -c '${device} > inner'
    sandmux run sh -c '${device} > piped; echo x > /dev/tty || echo none >> piped; echo to-stderr > /dev/stderr' | cat
    sandmux run sh -c 'echo apart >&2' 2> errors
    stty -g > after`;
  const terminal = await world.terminal(['sh', '-c', script]);
  assert.match(await terminal.sees('[exit 0]'), 'to-stderr');
  const [own] = world.read('own').split('\n');
  assert.not.match(world.read('inner'), `${own}\n`);
  assert.is(world.read('piped'), '0:0\n0:0\nnone\n');
  assert.is(world.read('errors'), 'apart\n');
  assert.is(world.read('after'), world.read('before'));
});

test.run();
