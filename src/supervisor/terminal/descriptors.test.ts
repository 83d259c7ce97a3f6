import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';

const test = tests('descriptors that the caller left open');
const OPEN = 'exec 9<~/private/note 40<~/private 200>>~/private/note';
const REACH = 'cat /dev/fd/9 /dev/fd/40/note /dev/fd/200; echo changed >/dev/fd/200; echo end';

function worldWithHiddenNote() {
  const world = new World();
  const note = world.write(`${world.home}/private/note`, 'hidden\n');
  world.write('reach.sh', `{ ${REACH}; } >found.txt 2>/dev/null`);
  return { world, note };
}

for (const command of ['run', 'shell a']) {
  for (const onTerminal of [false, true]) {
    test(`\`${command}\` gets no open file or folder ${onTerminal ? 'on a terminal' : 'on pipes'}`, async () => {
      const { world, note } = worldWithHiddenNote();
      if (command !== 'run') await world.ok(['new', '-n', 'a', 'cat']);
      world.write('found.txt', '');
      const caller = ['bash', '-c', `${OPEN}; sandmux ${command} sh reach.sh`];
      await (onTerminal ? world.terminal(caller) : world.exec(caller));
      await until('the script to end', () => world.read('found.txt').includes('end'));
      assert.is(world.read('found.txt'), 'end\n');
      assert.is(world.read(note), 'hidden\n');
    });
  }
}

test('a pipe that the command names is handed on, and a folder that it names is not', async () => {
  const { world } = worldWithHiddenNote();
  const { stdout } = await world.exec(['bash', '-c', `${OPEN}; sandmux run cat <(echo piped) /dev/fd/40/note`]);
  assert.is(stdout, 'piped\n');
});

test('on the host, `run` and `shell` hand on an open file', async () => {
  const { world } = worldWithHiddenNote();
  await world.ok(['new', '-n', 'a', '--runtime', 'host', 'cat']);
  for (const command of ['run --runtime host', 'shell a']) {
    const { stdout } = await world.exec(['bash', '-c', `${OPEN}; sandmux ${command} cat /dev/fd/40/note`]);
    assert.is(stdout, 'hidden\n', command);
  }
});

test('a lock that the caller took is held while the command runs', async () => {
  const world = new World();
  const script = 'exec 200>lock; flock 200; exec sandmux run flock --nonblock --conflict-exit-code 7 lock true';
  assert.is((await world.exec(['bash', '-c', script])).code, 7);
});

test.run();
