import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { administer, afterTest, tests, World } from '../../fixtures/harness/index.ts';

const test = tests('a home that cannot be saved');

test('on a full disk it waits in RAM, says so, and is saved once there is room', async () => {
  const world = new World({ git: false });
  mkdirSync(world.dataDir, { recursive: true });
  administer('mount', '-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', world.dataDir);
  afterTest(() => administer('umount', '--lazy', world.dataDir));
  const input = 'seq 9000 > ~/.claude/notes.md; cat /dev/zero > ~/filler';
  const { stderr } = await world.sandmux(['run', '-s', 'claude'], { input });
  assert.match(stderr, /not saved yet: the disk is full.*Free some space/);

  await world.sandmux(['list']);
  rmSync(await world.sh(`find ${join(world.dataDir, 'homes')} -name filler`));
  assert.is(await world.ok(['run', '-s', 'claude'], { input: 'wc -l < ~/.claude/notes.md' }), '9000');
});

test.run();
