import { execa } from 'execa';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('run');

test('stdin, stdout and stderr stay apart and exact, as pipes and as files', async () => {
  const world = new World();
  world.write('data', randomBytes(3_000_000));
  const command = `sandmux run sh -c 'cat; head -c 99999 data > /dev/stderr'`;
  const compare = 'cmp data out; head -c 99999 data | cmp - err';
  await world.sh(`${command} < data > out 2> err; ${compare}`);
  await world.sh(`{ cat data | ${command} | cat > out; } 2>&1 | cat > err; ${compare}`);
});

test('a file that is only lent as stdin cannot be opened again for writing', async () => {
  const world = new World();
  const file = world.write('../input', 'mine');
  await world.exec(['sh', '-c', `sandmux run sh -c 'echo theirs > /proc/self/fd/0' < ${file}`]);
  assert.is(world.read(file), 'mine');
});

test("the exit code is the command's, or one of those kept for sandmux", async () => {
  const world = new World();
  for (const [args, code] of [
    [['sh', '-c', 'exit 7'], 7],
    [['sh', '-c', 'kill -9 $$'], 137],
    [['--runtime', 'host', 'sh', '-c', 'kill $$'], 143],
    [['no-such-program'], 127],
    [['--runtime', 'host', 'no-such-program'], 127],
    [['-p', 'no-such-profile', 'true'], 125],
    [['--no-such-flag', 'true'], 125],
  ]) {
    const result = await world.sandmux(['run', ...args]);
    assert.is(result.code, code, args.join(' '));
    assert.not.match(result.stderr, /\n\s+at /);
  }
});

test('an agent that is not installed comes with the command that installs it', async () => {
  const world = new World({ settings: '[agents.codex]\ncommand = "absent-codex"\n' });
  assert.match((await world.sandmux(['run', 'codex'])).stderr, 'npm install -g @openai/codex');
});

test('options end at the first word that is not one', async () => {
  assert.is(await new World().ok(['run', '-e', 'A=1', 'echo', '-p', 'x', '--', '--help']), '-p x -- --help');
});

test('a signal for sandmux reaches the command', async () => {
  const world = new World();
  for (const signal of ['INT', 'TERM']) {
    const script = `trap 'exit 9' ${signal}; echo ready; while :; do sleep 0.1; done`;
    const child = execa('sandmux', ['run', 'sh', '-c', script], { ...world.spawnOptions(), reject: false });
    await once(child.stdout, 'data');
    process.kill(child.pid, `SIG${signal}`);
    assert.is((await child).exitCode, 9);
  }
});

test('a command that ends at once is no cause for a warning from the watchdog', async () => {
  assert.is(await new World().sh('for i in 1 2 3 4 5 6 7 8; do sandmux run -p coding true 2>&1; done'), '');
});

test('what looks like a slip is warned of', async () => {
  const world = new World();
  const warnings = async (...args) => (await world.json(['plan', '--json', ...args])).warnings.join('\n');
  assert.match(await warnings('claude', '-p', 'qa'), '-p qa comes after claude');
  assert.match(await warnings('codex', '--runtime=podman'), '--runtime comes after codex');
  assert.not.match(await warnings('claude', '-p', 'a question'), 'comes after');
  world.write(world.settingsFile, '[sandbox]\nimage = "localhost/mine"\n');
  assert.match(await warnings('true'), 'localhost/mine is not used');
});

test('the host runtime says what it is', async () => {
  const world = new World({ env: { ANYTHING: 'passes' } });
  const { stdout, stderr } = await world.sandmux(['run', '--runtime', 'host', 'printenv', 'ANYTHING']);
  assert.is(stdout, 'passes\n');
  assert.match(stderr, 'no sandbox');
});

test('a plain run loads its own bundle and none of the large libraries', async () => {
  const world = new World();
  const spy = `const fs = require('fs'), read = fs.readFileSync;
    fs.readFileSync = (file, ...rest) => (/dist.lib/.test(file) && console.log(file.split('/').pop()), read(file, ...rest));`;
  const env = { NODE_OPTIONS: `--require ${world.write('../spy.cjs', spy)}` };
  assert.is(await world.ok(['run', 'true'], { env }), 'run.js');
});

test.run();
