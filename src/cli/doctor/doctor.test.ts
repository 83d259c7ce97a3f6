import { readdirSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { administer, afterTest, tests, World } from '../../../fixtures/harness/index.ts';

const test = tests('doctor, and a machine on which a sandbox cannot be entered');

/** A world with no engine that answers, whatever this machine has. */
function bareWorld() {
  const world = new World();
  for (const engine of ['podman', 'docker']) world.program(engine, 'echo "Cannot connect to the daemon" >&2; exit 1');
  return world;
}

async function doctor(world) {
  const { code, stdout, stderr } = await world.sandmux(['doctor', '--json']);
  assert.ok(stdout, stderr);
  return { code, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check])) };
}

test('it names versions, warns of those that are too old, and leaves nothing of its sandbox', async () => {
  const world = bareWorld();
  world.program('podman', '[ "$1" = --version ] && echo "podman version 3.10.4"');
  world.program(
    'git',
    `[ "$1" != --version ] && exec ${await world.sh('command -v git')} "$@"; echo 'git version 2.9.5'`,
  );
  const { code, bwrap, git, podman, docker } = await doctor(world);
  assert.equal([code, bwrap.status, git.status, podman.status, docker.status], [0, 'ok', 'warning', 'note', 'note']);
  assert.match(bwrap.detail, /^bubblewrap \d+\.\d+\S* works, and launches take it$/);
  assert.equal([git.detail, git.cure], ['git 2.9.5 is too old', 'Install git 2.38 or later.']);
  assert.is(podman.cure, 'Install Podman 4.3 or later.');
  assert.equal(readdirSync(`${world.runtimeDir}/sandmux/run`), []);
  assert.is(await world.sh('find ~/.local -type f 2>/dev/null || true'), '');
});

test("it tries the user's tools inside, and warns of one that needs a part of the home", async () => {
  const world = bareWorld();
  world.program('deno', 'echo deno 2.1.0');
  assert.match((await doctor(world)).tools.detail, /^the same inside: git [\d.]+;.* deno 2\.1\.0/);

  world.write(`${world.home}/.private/version`, '1.2.3');
  world.program('bun', 'cat ~/.private/version');
  const { code, tools } = await doctor(world);
  assert.equal([code, tools.status], [0, 'warning']);
  assert.match(tools.detail, /^bun fails inside: .*No such file/);
});

test('it fails where the runtime of the settings does not start, though another does', async () => {
  const world = bareWorld();
  world.write(world.settingsFile, '[sandbox]\nruntime = "docker"\n');
  const { code, bwrap, docker } = await doctor(world);
  assert.equal([code, bwrap.status, docker.status], [1, 'ok', 'failed']);
});

test('where entering fails, doctor fails, and the window of `t` keeps the reason', async () => {
  const world = bareWorld();
  const nsenter = await world.sh('command -v nsenter');
  await world.sh(`cp ${nsenter} ${world.bin}/real-nsenter`);
  const refusing = `case "$*" in *--ipc*) echo "nsenter: refused" >&2; exit 1 ;; esac; exec ${world.bin}/real-nsenter "$@"`;
  administer('mount', '--bind', world.program('refusing-nsenter', refusing), nsenter);
  afterTest(() => administer('umount', '--lazy', nsenter));
  const { code, bwrap } = await doctor(world);
  assert.equal([code, bwrap.status], [1, 'failed']);
  assert.match(bwrap.detail, 'cannot enter it: nsenter: refused');

  await world.ok(['new', '-n', 'api', 'cat']);
  const dashboard = await world.dashboard();
  await dashboard.sees('api');
  await dashboard.press('t');
  await dashboard.sees(/nsenter: refused\n.*the shell ended with status 1[^]*Press Enter to close/);
  await dashboard.press('Enter');
  await dashboard.sees('quit');
});

test.run();
