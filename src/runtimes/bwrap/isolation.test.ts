import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';

const test = tests('bubblewrap isolation');
const inside = (world, script, flags = [], options = {}) =>
  world.sandmux(['run', ...flags, 'sh', '-c', script], options);
/** Runs each script in one sandbox, and returns the names of those that succeeded. */
const succeeding = async (world, scripts, flags, options) => {
  const lines = Object.entries(scripts).map(([name, script]) => `(${script}) >/dev/null 2>&1 && echo '${name}'`);
  const { stdout, stderr } = await inside(world, `${lines.join('\n')}\necho end`, flags, options);
  assert.match(stdout, /end\n$/, stderr);
  return stdout.split('\n').slice(0, -2);
};

test('a sandbox can change the workspace, and nothing else of the host', async () => {
  const world = new World({ env: { UNLISTED: 'x' } });
  world.write('../.ssh/id_ed25519', 'private');
  const neighbour = world.write('../other/file', 'theirs');
  const hostTemp = world.write(join(world.root, 'loose'), 'loose');
  await world.tmux('new-session', '-d');
  const socket = await world.tmux('display', '-p', '#{socket_path}');
  const worked = await succeeding(world, {
    workspace: 'echo made > made.txt',
    'git status': 'git status',
    'own temp': 'touch /tmp/mine',
    commit: 'git commit --allow-empty -m x',
    'move .git': 'mv .git .moved',
    'remount .git': 'mount -o remount,rw .git',
    ssh: 'cat ~/.ssh/id_ed25519',
    neighbour: `echo x > ${neighbour}`,
    system: 'touch /usr/x || touch /etc/x || touch /x',
    'folder on PATH': `touch ${world.bin}/x`,
    'host temp': `cat ${hostTemp}`,
    shadow: 'grep -q . /etc/shadow',
    tmux: `tmux -S ${socket} list-sessions`,
    'runtime folder': `ls ${world.runtimeDir}/sandmux`,
    variable: 'test -n "$UNLISTED"',
    capabilities: 'grep -E "^Cap(Eff|Prm|Bnd):.*[1-9a-f]" /proc/self/status',
    'other processes': 'ps -eo comm | grep tmux',
  });
  assert.equal(worked, ['workspace', 'git status', 'own temp']);
  assert.is(world.read('made.txt'), 'made\n');
  assert.is(world.read(neighbour), 'theirs');
  assert.is(await world.sh('git log --oneline | wc -l'), '1');
});

test('after kill -9 of the supervisor, no process of its sandbox is left', async () => {
  const world = new World();
  const script = `trap '' HUP TERM; setsid sleep 98761 & (sleep 98762 &); sleep 98763`;
  const { pid } = await world.json(['new', '--json', '-n', 'a', 'sh', '-c', script]);
  const sleepers = async () => (await world.exec(['pgrep', '-f', '^sleep 9876'])).stdout.split('\n').length - 1;
  await until('three sleepers', async () => (await sleepers()) === 3);
  process.kill(pid, 'SIGKILL');
  await until('the sleepers to be gone', async () => (await sleepers()) === 0);
  assert.is((await world.untilStatus('a', 'stopped')).pid, null);
  assert.is(await world.sh('ls -A "$XDG_RUNTIME_DIR/sandmux/run"'), '');
});

test('a shell opened beside the command has no more rights than it', async () => {
  const world = new World();
  await world.ok(['new', '-n', 'a', '-e', 'MINE=1', 'sh', '-c', 'echo shared > /tmp/note; echo ready; cat']);
  await world.untilLogs('a', 'ready');
  const script = 'cat /tmp/note; echo $MINE $PWD; mount -o remount,rw .git; umount .git; touch .git/x';
  const { code, stdout } = await world.sandmux(['shell', 'a', 'sh', '-c', script]);
  assert.is(stdout, `shared\n1 ${world.project}\n`);
  assert.is(code, 1);
});

test('the home lasts, for one project only', async () => {
  const world = new World();
  world.write('../elsewhere/project/file', '');
  await inside(world, 'echo kept > ~/note');
  assert.is((await inside(world, 'cat ~/note')).stdout, 'kept\n');
  assert.is((await inside(world, 'cat ~/note', ['-C', '../elsewhere/project'])).code, 1);
  assert.not.ok(existsSync(join(world.home, 'note')));
});

test('tools run from wherever a version manager or a link put them, without their neighbours', async () => {
  const world = new World();
  const at = (path) => join(world.home, path);
  const script = (path, body) => world.write(at(path), `#!/bin/sh\n${body}\n`, 0o755);
  const link = (path, to) => {
    mkdirSync(join(at(path), '..'), { recursive: true });
    symlinkSync(to, at(path));
  };
  script('.nvm/versions/node/v1/lib/node_modules/tool/cli', 'cat "$(dirname "$(readlink -f "$0")")/../helper/data"');
  world.write(at('.nvm/versions/node/v1/lib/node_modules/helper/data'), 'from npm\n');
  link('.nvm/versions/node/v1/bin/tool', '../lib/node_modules/tool/cli');
  link('.nvm/current', 'versions/node/v1');
  script('.local/share/claude/versions/2/claude', 'cat "$(dirname "$(readlink -f "$0")")/data"');
  world.write(at('.local/share/claude/versions/2/data'), 'from the agent\n');
  link('.local/bin/claude', at('.local/share/claude/versions/2/claude'));
  script('.pyenv/shims/snake', `exec ${at('.pyenv/versions/3/bin/snake')}`);
  script('.pyenv/versions/3/bin/snake', 'echo from a shim');
  script('.cargo/bin/crab', 'echo from cargo');
  for (const secret of ['.cargo/credentials.toml', '.local/share/keyrings/login']) world.write(at(secret), 'secret');
  const folders = ['.nvm/current/bin', '.local/bin', '.pyenv/shims', '.cargo/bin', '.'].map(at);
  const env = { PATH: [...folders, world.env.PATH].join(':') };
  for (let start = 0; start < 2; start++) {
    const { stdout } = await inside(world, 'tool; snake; crab; cat ~/.cargo/cred* ~/.local/share/keyrings/*', [], {
      env,
    });
    assert.is(stdout, 'from npm\nfrom a shim\nfrom cargo\n');
  }
  assert.is(await world.ok(['run', 'claude'], { env }), 'from the agent');
});

test('a link that a sandbox plants on PATH brings nothing in', async () => {
  const world = new World();
  world.write('../private/key', 'secret', 0o755);
  mkdirSync(join(world.project, 'bin'));
  symlinkSync(join(world.home, 'private/key'), join(world.project, 'bin/key'));
  symlinkSync(join(world.home, 'private'), join(world.project, 'tools'));
  const env = { PATH: `${world.project}/bin:${world.project}/tools:${world.env.PATH}` };
  const tries = { file: 'cat bin/key', folder: 'cat tools/key', plant: 'touch bin/ls', rest: 'touch other' };
  assert.equal(await succeeding(world, tries, [], { env }), ['rest']);
});

test('mounts are read-only unless they say rw, and variables come only when named', async () => {
  const settings = '[sandbox]\nmounts = ["~/docs", "~/out:/data:rw"]\nenv = ["PASSED", "SET=a b"]\n';
  const world = new World({ settings, env: { PASSED: 'yes' } });
  world.write('../docs/page', 'text');
  world.write('../out/.keep', '');
  const tries = {
    read: 'cat ~/docs/page',
    write: 'touch ~/docs/page',
    rw: 'echo "$PASSED|$SET|$FLAG" > /data/result',
  };
  assert.equal(await succeeding(world, tries, ['-e', 'FLAG=x=y']), ['read', 'rw']);
  assert.is(world.read('../out/result'), 'yes|a b|x=y\n');
});

test("sandmux's own folders stay hidden in a workspace that holds them, and cannot be moved aside", async () => {
  const world = new World();
  const env = { XDG_CONFIG_HOME: `${world.project}/xdg/config`, XDG_STATE_HOME: `${world.project}/xdg/state` };
  world.write('xdg/config/sandmux/.env', 'KEY=secret\n', 0o600);
  const tries = {
    keys: 'cat xdg/config/sandmux/.env',
    settings: 'touch xdg/config/sandmux/sandbox.toml',
    trust: 'mkdir -p xdg/state/sandmux && touch xdg/state/sandmux/x',
    move: 'mv xdg elsewhere || mv xdg/config xdg/elsewhere || mv xdg/state xdg/elsewhere',
    beside: 'touch xdg/config/other',
  };
  assert.equal(await succeeding(world, tries, [], { env }), ['beside']);
});

test('settings that are linked into a repository of dotfiles stay out of its sandbox', async () => {
  const world = new World();
  const real = world.write('sandmux/settings.toml', '[sandbox]\n');
  mkdirSync(join(world.settingsFile, '..'), { recursive: true });
  symlinkSync(real, world.settingsFile);
  const tries = { write: `echo x >> ${real}`, replace: `rm ${real} || mv sandmux other`, rest: 'touch sandmux/other' };
  assert.equal(await succeeding(world, tries), ['rest']);
});

test("sandmux's running code is read-only in a workspace that holds it", async () => {
  const world = new World();
  const copy = join(world.project, 'vendor/sandmux');
  await world.sh(`mkdir -p ${copy}; cd ${world.checkout}; cp -r dist package.json sandbox.toml ${copy}`);
  const script =
    'for file in dist/sandmux.js sandbox.toml notes; do touch vendor/sandmux/$file && echo $file; done; mv vendor v';
  const { stdout, code } = await world.exec([`${copy}/dist/sandmux.js`, 'run', 'sh', '-c', script]);
  assert.equal([stdout, code], ['notes\n', 1]);
});

test('the home, what holds it and shared temp folders are refused as a workspace', async () => {
  const world = new World();
  for (const [dir, why] of [
    [world.home, /is your home/],
    [world.root, /contains your home/],
    ['/', /contains your home/],
    ['/var/tmp', /shared temp folder/],
    ['/etc', /system folder/],
  ]) {
    const { code, stderr } = await world.sandmux(['plan', '-C', dir, 'true']);
    assert.is(code, 2);
    assert.match(stderr, why);
  }
});

test('a sandbox that cannot start is an error, never a host session', async () => {
  const world = new World();
  world.program('bwrap', 'echo "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted" >&2; exit 1');
  for (const [command, code] of Object.entries({ run: 125, new: 1 })) {
    const result = await world.sandmux([command, '--runtime', 'bwrap', 'touch', 'ran']);
    assert.is(result.code, code);
    assert.match(result.stderr, /RTM_NEWADDR[^]*AppArmor/);
  }
  assert.not.ok(existsSync(join(world.project, 'ran')));
  assert.equal(await world.json(['list', '--json']), []);
});

test.run();
