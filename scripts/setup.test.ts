import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, World } from '../fixtures/harness/index.ts';

const test = tests('set-up on a fresh machine');

/** A machine with neither tmux nor bubblewrap, whose package manager, sudo and npm only say how they were called. */
async function bareMachine() {
  const world = new World({ git: false });
  await world.sh(`cp -r ${world.checkout}/scripts ${world.checkout}/package-lock.json .; mkdir node_modules`);
  for (const name of ['sh', 'dirname', 'uname', 'id', 'cmp', 'cp', 'nsenter']) {
    symlinkSync(await world.sh(`command -v ${name}`), join(world.bin, name));
  }
  for (const name of ['apt-get', 'npm']) world.program(name, `echo ${name} "$@" >> calls`);
  world.program('sudo', 'echo sudo >> calls; exec "$@"');
  world.write('calls', '');
  return { world, setup: ['env', `PATH=${world.bin}`, 'sh', 'scripts/setup.sh'] };
}

const INSTALL = /apt-get install .* tmux bubblewrap\nnpm ci .*\nnpm run --silent build\n$/;

test('as root it installs without asking, and npm packages only once', async () => {
  const { world, setup } = await bareMachine();
  const asRoot = ['unshare', '--map-root-user', ...setup];
  assert.is((await world.exec(asRoot)).code, 0);
  assert.match(world.read('calls'), INSTALL);
  await world.exec(asRoot);
  assert.is(world.read('calls').match(/npm ci/g).length, 1);
});

test('under CI it installs through sudo', async () => {
  const { world, setup } = await bareMachine();
  assert.is((await world.exec(setup, { env: { CI: 'true' } })).code, 0);
  assert.match(world.read('calls'), /^sudo\n/);
  assert.match(world.read('calls'), INSTALL);
});

test('otherwise it asks first, and without a terminal names the command', async () => {
  const { world, setup } = await bareMachine();
  const { code, stderr } = await world.exec(setup);
  assert.is(code, 1);
  assert.match(stderr, /Install them with: sudo .*tmux bubblewrap/);
  for (const [answer, ending] of [
    ['n', '[exit 1]'],
    ['y', '[exit 0]'],
  ]) {
    assert.is(world.read('calls'), '');
    const terminal = await world.terminal(setup);
    await terminal.sees('Run that now?');
    await terminal.press(answer, 'Enter');
    await terminal.sees(ending);
  }
  assert.match(world.read('calls'), INSTALL);
});

test.run();
