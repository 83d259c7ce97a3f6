import * as assert from 'uvu/assert';
import { tests, World } from '../../../fixtures/harness/index.ts';

// Only root can take a sandbox back into the host's network.
const test = tests('profile test on a broken bubblewrap');

async function probe(world, ...args) {
  const { code, stdout, stderr } = await world.sandmux(['profile', 'test', '--json', ...args]);
  assert.ok(stdout, stderr);
  const { findings } = JSON.parse(stdout);
  return {
    code,
    promises: (wanted) => findings.filter(({ result }) => result === wanted).map(({ promise }) => promise),
  };
}

test.asRoot('it fails on a sandbox that has been weakened', async () => {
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

test.run();
