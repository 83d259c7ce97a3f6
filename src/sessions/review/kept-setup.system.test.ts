import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { engineWorld } from '../../../fixtures/engines/index.ts';
import { afterTest, tests, World } from '../../../fixtures/harness/index.ts';
import { commitPackages } from '../../../fixtures/packages.ts';
import { workOn } from '../../../fixtures/review.ts';

const test = tests('the kept result of setup, with real installers and disks');

/** This machine has pip, and the image only what puts pip in a new environment. */
const PIP = {
  bwrap: 'python3 -m venv --without-pip .venv && python3 -m pip --python .venv/bin/python',
  podman: 'python3 -m venv .venv && .venv/bin/pip',
};
const USE = `set -e; test "$(wc -l < ~/runs)" = 1; test "$(.venv/bin/greet-python)" = "$PWD/.venv"
  test "$(node_modules/.bin/greet-node)" = "$PWD/node_modules/greet"`;

for (const [runtime, pip] of Object.entries(PIP)) {
  test.asRoot(`npm's and pip's programs run in a second worktree and in the check, on ${runtime}`, async () => {
    const setup = `echo >> ~/runs; npm ci --offline --no-audit && ${pip} install --no-index vendor/*.whl`;
    const settings = `[sandbox]\nruntime = "${runtime}"\nsetup = '''${setup}'''\ncheck = '''${USE}'''
      setup_inputs = ["package-lock.json", "vendor"]\n`;
    const world = runtime === 'bwrap' ? new World({ settings }) : await engineWorld(runtime, { settings });
    await commitPackages(world);
    await workOn(world, 'a', 'rm -r node_modules .venv');
    const { dir } = await workOn(world, 'second', `${USE}; touch work`);
    assert.is((await world.exec(['grep', '-rE', '/a-[0-9a-f]{6}', '.venv', 'node_modules'], { cwd: dir })).code, 1);
    await world.ok(['merge', 'second']);
  });
}

test.asRoot('on a full disk the agent starts all the same, and no half of a copy stays', async () => {
  const settings = '[sandbox]\nsetup = "head -c 3000000 /dev/urandom > deps"\nsetup_inputs = ["README.md"]\n';
  const world = new World({ settings });
  const disk = join(world.home, 'sandmux-worktrees');
  mkdirSync(disk);
  await world.sh(`mount -t tmpfs -o size=4m small ${disk}`);
  afterTest(() => world.sh(`umount -l ${disk}`));
  const { stdout, stderr } = await world.sandmux(['run', '-w', 'a', 'pwd']);
  assert.match(stderr, /not kept for later worktrees: .*could not be copied/);
  const leftOver = () => readdirSync(dirname(stdout.trim())).filter((name) => /\.copy$|results$/.test(name));
  assert.equal(leftOver(), []);

  world.write('big/file', Buffer.alloc(3_000_000, 1));
  world.write(world.settingsFile, '[sandbox]\ncopy_files = ["big"]\n');
  assert.match((await world.sandmux(['new', '-w', 'b', 'true'])).stderr, /could not be copied[^]*there is room/);
  assert.equal([leftOver(), await world.json(['list', '--json'])], [[], []]);
});

test.run();
