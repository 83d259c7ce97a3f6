import { chmodSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { BASE_IMAGE, containersOf, engineWorld, privateDocker, runtimeOf } from '../../../fixtures/engines/index.ts';
import { startRegistry } from '../../../fixtures/engines/registry.ts';
import { afterTest, tests, until } from '../../../fixtures/harness/index.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';

const test = tests('Podman and Docker');

function useImage(world, kind, image) {
  world.write(world.settingsFile, `[sandbox]\nruntime = "${runtimeOf(kind)}"\n${image ? `image = "${image}"` : ''}\n`);
}

/** The failure is one message of two lines, the cause and the cure, with none of the engine's own noise. */
async function fails(world, args, code, cause, cure) {
  const outcome = await world.sandmux(args);
  const lines = outcome.stderr
    .trimEnd()
    .split('\n')
    .filter((line) => !/^sandmux: (warning|pulling|Trying|Using)/.test(line));
  assert.equal([outcome.code, outcome.stdout, lines.length], [code, '', 2], outcome.stderr);
  assert.match(lines[0], cause);
  assert.match(lines[1], cure);
}

/** For a test that breaks the daemon. The world's own clean-up gets the shared one back. */
async function ownDaemon(world) {
  const shared = world.env.DOCKER_HOST;
  afterTest(() => (world.env.DOCKER_HOST = shared));
  const daemon = await privateDocker(`${world.root}-docker`);
  Object.assign(world.env, daemon.env);
  return daemon;
}

async function isRunning(world, commandLine) {
  return (await world.exec(['pgrep', '-xf', commandLine])).code === 0;
}

for (const kind of ['rootless-podman', 'docker']) {
  test.asRoot(`${kind} pulls the user's image with progress, and runs it although it has no Node`, async () => {
    const registry = await startRegistry();
    const world = await engineWorld(kind);
    world.write('../.config/containers/registries.conf', `[[registry]]\nlocation = "${registry}"\ninsecure = true\n`);
    useImage(world, kind, `${registry}/tiny`);
    const { stdout, stderr } = await world.sandmux([
      'run',
      'sh',
      '-c',
      'echo "$FROM_IMAGE" > made; command -v node || echo none',
    ]);
    assert.is(stdout, 'none\n', stderr);
    assert.is(world.read('made'), 'yes\n');
    assert.match(stderr, `sandmux: pulling ${registry}/tiny`);
    assert.match(stderr, kind === 'docker' ? 'Pull complete' : 'Copying blob');
    const window = await world.terminal(['sandmux', 'run', '--shell']);
    await window.sees(/[$#] *$/m);
    await window.type('echo "$FROM_IMAGE, a shell"\r');
    await window.sees('yes, a shell');

    useImage(world, kind, `${registry}/absent`);
    await fails(
      world,
      ['run', 'true'],
      125,
      /no image .*absent, and could not pull it: .*manifest unknown/,
      '`image` setting',
    );
  });

  test.asRoot(`${kind} names the image that lacks the agent, or is missing`, async () => {
    const world = await engineWorld(kind);
    useImage(world, kind, BASE_IMAGE);
    await fails(world, ['run', 'claude'], 127, `the image ${BASE_IMAGE} has no command "claude"`, 'official image');
    useImage(world, kind, 'localhost/absent');
    await fails(world, ['new', 'true'], 1, 'has no image localhost/absent', '`image` setting');
  });
}

test.asRoot('a remote Podman, as on macOS, passes Ctrl-P on at once', async () => {
  const world = await engineWorld('podman');
  const socket = `${world.runtimeDir}/podman.sock`;
  await world.terminal(['podman', 'system', 'service', '--time=0', `unix://${socket}`]);
  await until('the service', async () => (await world.exec(['podman', '--url', `unix://${socket}`, 'ps'])).code === 0);
  const script = `process.stdin.setRawMode(true).on('data', (keys) => console.log(keys)); console.log('ready')`;
  const window = await world.terminal([
    'env',
    `CONTAINER_HOST=unix://${socket}`,
    'sandmux',
    'run',
    '--runtime',
    'podman',
    'node',
    '-e',
    script,
  ]);
  await window.sees('ready');
  await window.press('C-p');
  await window.sees('<Buffer 10>');
});

test.asRoot('without the official image, the cure is to build it', async () => {
  const world = await engineWorld('podman');
  await world.sh('sed -i /additionalimagestores/d "$CONTAINERS_STORAGE_CONF"');
  const args = ['run', '--runtime', 'podman', 'true'];
  await fails(world, args, 125, 'does not have the official image', 'sandmux image build --runtime podman');
});

test.asRoot('a stopped daemon and a socket without permission are told apart, also by doctor', async () => {
  const world = await engineWorld('docker');
  const daemon = await ownDaemon(world);
  const args = ['run', '--runtime', 'docker', 'true'];
  chmodSync(daemon.env.DOCKER_HOST.replace('unix://', ''), 0o600);
  await fails(world, args, 125, `no permission to use Docker's socket at ${daemon.env.DOCKER_HOST}`, 'usermod');
  await daemon.stop();
  await fails(world, args, 125, `Docker is not running at ${daemon.env.DOCKER_HOST}`, 'systemctl start docker');
  assert.match((await world.sandmux(['doctor'])).stdout, 'Docker is not running');
});

test.asRoot('auto passes over a broken bubblewrap, takes Podman and says why', async () => {
  const world = await engineWorld('podman');
  world.program('bwrap', 'echo "bwrap: No permissions to create a new namespace" >&2; exit 1');
  const { stdout, stderr } = await world.sandmux(['run', 'sh', '-c', 'echo "$HOME"']);
  assert.is(stdout, '/home/iteron\n', stderr);
  assert.match(stderr, /auto took podman: .*bubblewrap/);
});

test.asRoot('behind a rootless `docker`, where the user is root inside, files still belong to the user', async () => {
  const world = await engineWorld('rootless-podman');
  world.program('docker', 'exec podman "$@"');
  assert.is(await world.ok(['run', '--runtime', 'docker', 'sh', '-ec', 'touch made; id -u']), '0');
  assert.is(await world.sh('stat -c %u made'), String(world.uid));
});

test.asRoot('a file system below a read-only mount is read-only too', async () => {
  const world = await engineWorld('podman', { settings: '[sandbox]\nruntime = "podman"\nmounts = ["~/data:/data"]\n' });
  await world.sh(
    'mkdir -p ~/data/"a disk" && mount -t tmpfs tmpfs ~/data/"a disk" && echo there > ~/data/"a disk"/file',
  );
  const { stdout, stderr } = await world.sandmux(['run', 'sh', '-c', 'cd "/data/a disk"; cat file; touch new']);
  assert.is(stdout, 'there\n');
  assert.match(stderr, 'Read-only file system');
});

test.asRoot('a limit that rootless Podman ignores is reported, and one that root’s holds is not', async () => {
  const settings = '[sandbox]\nruntime = "podman"\nmemory = 400\n';
  const warning = async (kind) => (await (await engineWorld(kind, { settings })).sandmux(['run', 'true'])).stderr;
  assert.match(await warning('rootless-podman'), /Podman ignores memory .* watchdog/);
  assert.not.match(await warning('podman'), 'ignores');
});

test.asRoot(
  'an engine whose processes are out of sight, as in a virtual machine, works and says what is lost',
  async () => {
    const settings = '[sandbox]\nruntime = "docker"\nmax_processes = 20\n';
    const world = await engineWorld('docker', { user: 'current', settings });
    const script = `curl -s -o /dev/null -w '%{http_code}' http://blocked.example`;
    const apart = ['unshare', '--pid', '--fork', '--mount-proc'];
    const { stdout, stderr } = await world.exec([...apart, 'sandmux', 'run', 'sh', '-c', script]);
    assert.is(stdout, '403', stderr);
    assert.match(stderr, 'the watchdog cannot see into this sandbox');
    assert.equal(await containersOf(world, 'docker'), []);
  },
);

test.asRoot('a shell in a container that the engine has paused is refused with the cure', async () => {
  const world = await engineWorld('podman', { settings: '[sandbox]\nruntime = "podman"\ntimeout = 1\n' });
  await world.ok(['new', '--name', 'a', 'sleep', '4022']);
  await world.untilStatus('a', 'paused');
  const window = await world.terminal(['sandmux', 'shell', 'a']);
  assert.match(await window.sees('[exit 1]'), 'sandmux continue');
});

test.asRoot('the next command sweeps a container that outlived its supervisor, and no other', async () => {
  const world = await engineWorld('podman');
  const session = await world.json(['new', '--json', '--runtime', 'podman', 'sleep', '4020']);
  const [own] = await containersOf(world, 'podman');
  // As after a power cut, this one has nobody left to remove it.
  const leftover = await world.sh(`podman create --label sandmux.session=${session.id} ${OFFICIAL_IMAGE}`);
  const stranger = await world.sh(`podman create ${OFFICIAL_IMAGE}`);
  assert.is((await containersOf(world, 'podman')).length, 2);
  assert.not.ok(leftover.startsWith(own));
  process.kill(session.pid, 'SIGKILL');
  await until('the sweep', async () => {
    await world.ok(['list']);
    return (await world.sh('podman ps --all --quiet --no-trunc')) === stranger;
  });
});

test.asRoot('when the Docker daemon is killed, the session fails and nothing of it runs on', async () => {
  const world = await engineWorld('docker');
  const daemon = await ownDaemon(world);
  await world.ok(['new', '--name', 'a', '--runtime', 'docker', 'sleep', '4021']);
  await until('the command', () => isRunning(world, 'sleep 4021'));
  process.kill(daemon.pid, 'SIGKILL');
  await world.untilStatus('a', 'failed');
  assert.not.ok(await isRunning(world, 'sleep 4021'));
});

test.run();
