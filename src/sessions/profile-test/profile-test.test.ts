import { readdirSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('profile test');

async function probe(world, ...args) {
  const { code, stdout, stderr } = await world.sandmux(['profile', 'test', '--json', ...args]);
  assert.ok(stdout, stderr);
  const { findings } = JSON.parse(stdout);
  return {
    code,
    promises: (wanted) => findings.filter(({ result }) => result === wanted).map(({ promise }) => promise),
  };
}

test('it prints a table, and leaves nothing behind', async () => {
  const world = new World({ settings: '[sandbox]\nmemory = "4GB"\nhost_ports = [5432]\n' });
  const temp = world.write('../temp/mine', '').replace('/mine', '');
  const table = await world.ok(['profile', 'test'], { env: { TMPDIR: temp } });
  assert.match(table, /^Profile default on bwrap\nPROMISE +RESULT +SEEN\n/);
  assert.match(table, /\na host port is reached +enforced +it worked\nmemory = 4GB +enforced by the watchdog /);
  assert.equal(readdirSync(temp), ['mine']);
  assert.is(await world.sh(`git status --porcelain; find ${world.dataDir} -type f`), '');
});

test('it fails on a sandbox that has been weakened', async () => {
  const world = new World();
  const real = await world.sh('command -v bwrap');
  // This bubblewrap keeps the host's network and makes every mount writable, on its command line or in `--args FD`.
  world.program(
    'bwrap',
    `#!/usr/bin/env python3
import os, sys
args = sys.argv[1:]
if '--args' in args:
    at = args.index('--args')
    args[at:at + 2] = os.read(int(args[at + 1]), 1 << 20).decode().split('\\0')[:-1]
writable = lambda at: args[at] == '--ro-bind' and '/workspace' in args[at + 1]
os.execv('${real}', ['bwrap'] + ['--bind' if writable(at) else arg for at, arg in enumerate(args) if arg != '--unshare-net'])`,
  );
  const { code, promises } = await probe(world);
  assert.is(code, 1);
  for (const promise of ['.git is read-only', '.envrc is read-only', 'a direct connection fails']) {
    assert.ok(promises('failed').includes(promise), `${promise} is not among: ${promises('failed').join()}`);
  }
});

test('on the host it fails at once', async () => {
  const { code, stderr } = await new World().sandmux(['profile', 'test', '--runtime', 'host']);
  assert.is(code, 1);
  assert.match(stderr, 'on the host nothing is isolated');
});

test.run();
