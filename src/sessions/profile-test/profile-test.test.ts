import { readdirSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('profile test');

test('it prints a table, and leaves nothing behind', async () => {
  const world = new World({ settings: '[sandbox]\nmemory = "4GB"\nhost_ports = [5432]\n' });
  const temp = world.write('../temp/mine', '').replace('/mine', '');
  const table = await world.ok(['profile', 'test'], { env: { TMPDIR: temp } });
  assert.match(table, /^Profile default on bwrap\nPROMISE +RESULT +SEEN\n/);
  assert.match(table, /\na host port is reached +enforced +it worked\nmemory = 4GB +enforced by the watchdog /);
  assert.equal(readdirSync(temp), ['mine']);
  assert.is(await world.sh(`git status --porcelain; find ${world.dataDir} -type f`), '');
});

test('on the host it fails at once', async () => {
  const { code, stderr } = await new World().sandmux(['profile', 'test', '--runtime', 'host']);
  assert.is(code, 1);
  assert.match(stderr, 'on the host nothing is isolated');
});

test.run();
