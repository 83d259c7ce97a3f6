import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../../fixtures/harness/index.ts';
import { windowShows } from '../../../../fixtures/window.ts';

const test = tests('what the limits count');

const limited = (limits, options = {}) => new World({ settings: `[sandbox]\n${limits}\n`, ...options });
const run = (world, script) => world.sandmux(['run', 'sh', '-c', script]);

test('without a terminal, run ends with 124 for the timeout', async () => {
  const { code, stderr } = await run(limited('timeout = 0.2'), 'sleep 50');
  assert.is(code, 124);
  assert.match(stderr, 'timeout limit of 0.2s reached');
});

const FILLERS = {
  'its home': 'head -c 12M /dev/zero >~/file',
  '/tmp': 'head -c 12M /dev/zero >/tmp/file',
  '/dev/shm': 'head -c 12M /dev/zero >/dev/shm/file',
  'space that is reserved and not written': 'fallocate -l 12M file',
  'a file that is deleted while open': 'exec 3>file; rm file; head -c 12M /dev/zero >&3',
  'a folder that is made unreadable': 'mkdir -m 300 closed; head -c 12M /dev/zero >closed/file',
};
for (const [place, script] of Object.entries(FILLERS)) {
  test(`disk counts ${place}`, async () => {
    const { code, stderr } = await run(limited('disk = 10', { user: 'ordinary', git: false }), `${script}; sleep 50`);
    assert.is(code, 125, stderr);
    assert.match(stderr, 'disk limit of 10 MB reached');
  });
}

test('reaching the disk limit deletes nothing', async () => {
  const world = limited('disk = 1');
  assert.is((await run(world, 'head -c 3M /dev/zero >tmp && mv tmp file; sleep 50')).code, 125);
  const name = readdirSync(world.project).find((entry) => entry === 'file' || entry === 'tmp');
  assert.ok(statSync(join(world.project, name)).size > 2 ** 20);
});

test('threads and zombies are not processes, so only the timeout is reached', async () => {
  const world = limited('max_processes = 4\ntimeout = 2');
  const zombies = `perl -e 'for (1..6) { exit unless fork; select undef, undef, undef, 0.1 } exec @ARGV' node -e 'setInterval(() => {}, 1000)'`;
  assert.is((await run(world, `exec ${zombies}`)).code, 124);
});

test('the kernel has a limit on tasks further up', async () => {
  const world = limited('max_processes = 2');
  // Threads do not wake the watchdog. The loop is bounded in case the kernel does not stop it.
  const threads = `
import threading
threading.stack_size(65536)
gate, made = threading.Event(), 0
try:
    while made < 1500:
        threading.Thread(target=gate.wait, daemon=True).start()
        made += 1
except RuntimeError:
    pass
print(made)`;
  const made = Number(await world.ok(['run', 'python3', '-c', threads]));
  assert.ok(made > 256 && made < 1100, `${made} threads`);
});

test('memory pauses before anything is killed', async () => {
  const world = limited('memory = 60');
  const grow =
    'import time; held = b"x" * (250 << 20); print("allocated", flush=True); open("/dev/tty").readline(); print("kept", len(held) >> 20); time.sleep(600)';
  const { window } = await world.json(['new', '--json', '-n', 'big', 'python3', '-c', grow]);
  await windowShows(world, 'big', 'paused: memory limit of 60 MB reached');
  await world.ok(['continue', 'big', '--memory', '500']);
  await world.untilLogs('big', 'allocated');
  await world.tmux('send-keys', '-t', window, 'Enter');
  await world.untilLogs('big', 'kept 250');
  await world.ok(['stop', 'big']);
});

test.run();
