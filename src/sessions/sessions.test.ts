import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../fixtures/harness/index.ts';
import { sumOf } from '../../fixtures/model-server/index.ts';

const test = tests('sessions');
const windows = (world) => world.tmux('list-windows', '-a', '-F', '#{session_name}:#{window_name}');

test('a session is started, listed, renamed, stopped, restarted and removed', async () => {
  const world = new World();
  const started = await world.json([
    'new',
    '--json',
    '-n',
    'api',
    '-e',
    'WORD=kept',
    'sh',
    '-c',
    'echo "say $WORD"; cat',
  ]);
  assert.equal(
    { ...started, id: 0, createdAt: 0, pid: typeof started.pid, status: 0 },
    {
      ...{ id: 0, name: 'api', agent: null, profile: 'default', runtime: 'bwrap', dir: world.project, branch: null },
      ...{
        status: 0,
        window: '@0',
        pid: 'number',
        exitCode: null,
        createdAt: 0,
        ports: [],
        conflicts: [],
        warnings: [],
        usage: { ...sumOf([]), costUsd: 0, equivalent: false, incomplete: false },
        retryAt: null,
        ...{ task: null, group: null, queued: false, behind: null, merged: false, check: null, pr: null },
        ...{ hibernated: false, site: null, reachable: true },
      },
    },
  );
  await world.ok(['rename', 'api', 'web']);
  await until('the new name and status', async () => (await windows(world)) === 'sandmux:○ web');
  await world.ok(['stop', 'web']);
  const stopped = await world.session('web');
  assert.equal([stopped.status, stopped.pid, stopped.window], ['stopped', null, null]);
  assert.match(await world.logs('web'), 'say kept');
  assert.is((await world.exec(['grep', '-r', 'WORD=', world.stateDir])).code, 1);

  await world.ok(['attach', 'web']);
  await until('the restart to print', async () => (await world.tmux('capture-pane', '-p')).includes('say kept'));
  assert.is((await world.session('web')).id, started.id);
  await world.ok(['rm', 'web']);
  assert.equal(await world.json(['list', '--json']), []);
  assert.is(await world.sh(`find ${world.stateDir} ${world.runtimeDir}/sandmux ! -type d`), '');
});

test('one that ends keeps its exit code and last screen', async () => {
  const world = new World();
  await world.ok(['new', '-n', 'good', 'echo', 'fine']);
  await world.ok(['new', '-n', 'bad', 'sh', '-c', 'seq 3000; echo broken; exit 3']);
  assert.is((await world.untilStatus('good', 'stopped')).exitCode, 0);
  assert.is((await world.untilStatus('bad', 'failed')).exitCode, 3);
  assert.match(await world.logs('bad'), /2999\n3000\nbroken\n$/);
});

test('stop ends a command that ignores every polite signal', async () => {
  const world = new World();
  await world.ok(['new', '-n', 'deaf', 'sh', '-c', 'trap "" TERM HUP; echo ready; sleep 600']);
  await world.untilLogs('deaf', 'ready');
  const [stopped] = await world.json(['stop', '--json', '--all']);
  assert.equal([stopped.status, stopped.exitCode], ['stopped', 137]);
});

test("it gets the caller's environment, not the tmux server's", async () => {
  const world = new World();
  await world.exec(['tmux', 'new-session', '-d'], { env: { WORD: 'stale', NODE_OPTIONS: '--no-such-option' } });
  await world.ok(['new', '-n', 'a', '-e', 'WORD', 'sh', '-c', 'echo "$WORD $TERM"; cat'], { env: { WORD: 'fresh' } });
  await world.untilLogs('a', `fresh ${await world.tmux('show-options', '-gv', 'default-terminal')}`);
});

test("a window opens in the caller's tmux session, and the user's own are left alone", async () => {
  const world = new World();
  await world.tmux(
    'new-session',
    '-d',
    '-s',
    'work',
    '-n',
    'editor',
    ';',
    'new-session',
    '-d',
    '-s',
    'other',
    '-n',
    'mail',
  );
  const options = () =>
    world.tmux(
      'show',
      '-s',
      ';',
      'show',
      '-g',
      ';',
      'show',
      '-gw',
      ';',
      'show',
      '-t',
      'work',
      ';',
      'show',
      '-wt',
      '@0',
    );
  const before = await options();
  const env = { TMUX: await world.tmux('display', '-p', '-t', 'work', '#{socket_path},#{pid},0'), TMUX_PANE: '%0' };
  await world.ok(['new', '-n', 'a', '--runtime', 'host', 'cat'], { env });
  await until('its window', async () => (await windows(world)) === 'other:mail\nwork:editor\nwork:○ a (host)');
  assert.is(await world.tmux('display', '-p', '-t', 'work:', '#W'), 'editor');
  assert.is(await options(), before);
  assert.match(await world.ok(['list']), 'host (no sandbox)');

  await world.tmux('join-pane', '-d', '-s', '%2', '-t', '%1');
  await world.ok(['rename', 'a', 'b']);
  await until('the moved pane to be found', async () => (await world.session('b')).window === '@1');
  await world.ok(['rm', 'b'], { env });
  assert.is(await windows(world), 'other:mail\nwork:editor');
});

test('names and directories stay text', async () => {
  const world = new World();
  const marker = join(world.root, 'ran');
  world.program('mark', `touch ${marker}`);
  const name = '#(mark) #{pid} $(mark) 名;';
  world.write(`${name}/file`, 'here');
  assert.is(await world.ok(['new', '-n', name, '-C', name, 'sh', '-c', 'cat file; cat']), name);
  await world.untilLogs(name, 'here');
  const terminal = await world.terminal(['sandmux', 'attach', name], { columns: 200, rows: 50 });
  await terminal.sees(/#\(mark\) #\{pid\} \\?\$\(mark\) 名;/);
  assert.not.ok(existsSync(marker));
});

test('a wrong call says what to do, and changes nothing', async () => {
  const world = new World();
  assert.is(await world.ok(['new', 'cat']), 'cat');
  assert.is(await world.ok(['new', 'cat']), 'cat-2');
  for (const [args, code, advice] of [
    [['new', '-n', 'cat', 'cat'], 2, 'Choose another name'],
    [['rename', 'cat', 'cat-2'], 2, 'Choose another name'],
    [['new', '-n', 'a\nb', 'cat'], 2, 'one line'],
    [['new', '-C', 'nowhere', 'cat'], 2, 'not a directory'],
    [['new', '--publish', '0', 'cat'], 2, 'from 1 to 65535'],
    [['new', 'no-such-program'], 1, 'command not found'],
    [['stop'], 2, '--all'],
    [['stop', 'cat', 'dog'], 1, 'The sessions are: cat, cat-2'],
    [['lst'], 2, 'Did you mean "list"'],
    [[], 2, 'needs a terminal'],
  ]) {
    const result = await world.sandmux(args);
    assert.is(result.code, code, args.join(' '));
    assert.match(result.stderr, advice);
  }
  const sessions = await world.json(['list', '--json']);
  assert.equal(
    sessions.map(({ name, pid }) => [name, pid !== null]),
    [
      ['cat', true],
      ['cat-2', true],
    ],
  );
  assert.is(readdirSync(join(world.stateDir, 'files')).length, 2);
});

test('doctor passes here, and says how to mend what is wrong', async () => {
  const world = new World();
  assert.ok((await world.json(['doctor', '--json'])).ok);
  world.write(world.settingsFile, '[sandbox]\nnetwork = "restriced"\n');
  const { code, stdout } = await world.sandmux(['doctor']);
  assert.is(code, 1);
  assert.match(stdout, /✗ settings .*sandbox.toml:2[^]*Did you mean "restricted"/);
});

test.run();
