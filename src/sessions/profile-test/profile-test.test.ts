import { readdirSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('profile test');

test('it prints a table, and leaves nothing behind', async () => {
  const world = new World({ settings: '[sandbox]\nmemory = "4GB"\nhost_ports = [5432]\n' });
  const temp = world.write('../temp/mine', '').replace('/mine', '');
  const table = await world.ok(['profile', 'test'], { env: { TMPDIR: temp } });
  assert.match(table, /^Profile default on bwrap\nPROMISE +RESULT +SEEN\n/);
  assert.match(table, /\na host port is reached +enforced +it worked\n/);
  assert.match(table, /\nmemory = 4GB +enforced by the watchdog /);
  assert.match(table, /\nthe agent's key is hidden +enforced /);
  assert.equal(readdirSync(temp), ['mine']);
  assert.is(await world.sh(`git status --porcelain; find ${world.dataDir} -type f`), '');
});

test('it tries lent tokens, and says where keys are not hidden', async () => {
  const lent = '[sandbox.secrets.GH_TOKEN]\nhosts = ["github.com"]\n';
  const world = new World({ settings: `[sandbox]\nnetwork = "open"\nhide_keys = false\n${lent}` });
  const table = await world.ok(['profile', 'test']);
  assert.match(
    table,
    /\nthe agent's key is hidden +not enforced here .*\na lent token is hidden +enforced .*\nits rules hold +enforced /,
  );
});

test('on the host it fails at once', async () => {
  const { code, stderr } = await new World().sandmux(['profile', 'test', '--runtime', 'host']);
  assert.is(code, 1);
  assert.match(stderr, 'on the host nothing is isolated');
});

test.run();
