import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../../fixtures/harness/index.ts';
import { REMOTE_ADDRESS, serveInternet } from '../../../../fixtures/network/internet.ts';
import { serveTcp } from '../../../../fixtures/network/servers.ts';
import { Approvals } from './approvals.ts';

const test = tests('approving hosts');
const MOST_QUESTIONS = 20;

const serve = () => serveInternet((_request, response) => response.end('the download\n'));
const inbox = (world) => world.json(['inbox', '--json']);

/** Starts a session that runs each script that `step` hands it, and gives what that printed. */
async function startStepper(world, ...flags) {
  const loop =
    'n=1; while :; do until [ -s step$n ]; do sleep 0.05; done; sh step$n >out 2>&1; mv out out$n; n=$((n+1)); done';
  await world.ok(['new', '-n', 'api', ...flags, 'sh', '-c', loop]);
  let count = 0;
  return async (script) => {
    world.write(`step${++count}`, script);
    const done = `out${count}`;
    await until(`step ${count} to end`, async () => (await world.exec(['test', '-e', done])).code === 0);
    return world.read(done);
  };
}

test('by keys, a blocked download appears on the dashboard, is allowed, and completes', async () => {
  await serve();
  const world = new World();
  const step = await startStepper(world);
  const dashboard = await world.dashboard();
  await dashboard.sees('api');
  const download = step('curl -sS http://files.test/big');
  await dashboard.sees('blocked files.test');
  await dashboard.press('i');
  await dashboard.sees('allow for this session');
  await dashboard.press('a');
  assert.is(await download, 'the download\n');
  assert.equal(await inbox(world), []);
});

test('by keys, one host is saved to the profile and another is denied', async () => {
  await serve();
  const world = new World();
  const step = await startStepper(world, '-p', 'coding');
  const dashboard = await world.dashboard();
  await dashboard.sees('api');
  const answer = async (host, key) => {
    const download = step(`curl -sS http://${host}/`);
    await dashboard.sees(`blocked ${host}`);
    await dashboard.press('i');
    await dashboard.sees('save to the profile');
    await dashboard.press(key);
    const output = await download;
    await dashboard.stopsSeeing('save to the profile');
    await dashboard.press('Escape');
    await dashboard.sees('quit');
    return output;
  };
  assert.is(await answer('files.test', 's'), 'the download\n');
  assert.match(await answer('other.test', 'd'), 'sandmux blocked other.test: the user has denied it');
  await until('the profile to have it', async () =>
    (await world.ok(['plan', '-p', 'coding', '--json', 'true'])).includes('files.test'),
  );
  assert.not.match(world.read(world.settingsFile), 'other.test');
});

test('by keys, a blocked member of a set brings the whole set, and a save that fails says what did work', async () => {
  await serve();
  const world = new World({ env: { GOPROXY: 'http://files.test,http://other.test' } });
  const step = await startStepper(world, '-p', 'coding');
  const dashboard = await world.dashboard();
  await dashboard.sees('api');
  const downloads = step('curl -sS http://files.test/ http://other.test/');
  await dashboard.sees('blocked files.test');
  await dashboard.press('i');
  await dashboard.sees('keep all of @go in the profile');
  await dashboard.press('S');
  assert.is(await downloads, 'the download\nthe download\n');
  await until('the profile to have it', async () =>
    (await world.sh('cat ~/.config/sandmux/*.toml || true')).includes('"@go"'),
  );

  await world.ok(['deny', 'api', '@go']);
  assert.match(await step('curl -sS http://other.test/'), 'the user has denied it');
  world.write(world.settingsFile, 'not = [valid');
  const { code, stderr } = await world.sandmux(['allow', '--save', 'api', '@go']);
  assert.equal([code, stderr.includes('api may now reach @go, but that was not saved')], [2, true], stderr);
  assert.is(await step('curl -sS http://other.test/'), 'the download\n');
});

test('without a dashboard a host is refused at once, asked about once, allowed, and logged', async () => {
  await serve();
  const world = new World();
  const step = await startStepper(world);
  const { pid } = await world.session('api');
  assert.match(await step('curl -s http://files.test/; curl -s http://FILES.test./'), 'sandmux allow api files.test');
  assert.equal(await inbox(world), [{ session: 'api', kind: 'network', detail: 'blocked files.test' }]);

  assert.is(await world.ok(['allow', 'api', 'Files.Test']), 'api may now reach files.test');
  assert.is(await step('curl -s http://files.test/'), 'the download\n');
  assert.equal(await inbox(world), []);
  assert.is((await world.session('api')).pid, pid);

  await world.ok(['stop', 'api']);
  const log = await world.ok(['logs', 'api', '--network']);
  assert.match(log, /files\.test:80 +refused +2 +0 +0 .*\nfiles\.test:80 +allowed +1 +[1-9]\d+ +[1-9]\d+ /);
});

test('allow --save takes the port that was asked for, and deny cuts an open connection', async () => {
  await serve();
  let connected = false;
  await serveTcp((socket) => (connected = socket.write('open')), REMOTE_ADDRESS, 9000);
  const world = new World({ settings: '# Mine.\n' });
  const step = await startStepper(world);
  const hold = 'curl -sp -x 127.0.0.1:$SANDMUX_PROXY_PORT telnet://files.test:9000 </dev/null';
  await step(hold);
  assert.match(await world.ok(['allow', 'api', 'files.test', '--save']), 'Saved to profile default');
  const { network } = await world.json(['plan', '--json', 'true']);
  assert.ok(network.allowedDomains.includes('files.test'));
  assert.equal(network.allowedPorts, [9000]);

  const held = step(hold);
  await until('the connection', () => connected);
  await world.ok(['deny', 'api', 'files.test']);
  await held;
  assert.match(await step('curl -s http://files.test/'), 'the user has denied it');
  assert.equal(await inbox(world), []);
});

test('denied never asks, and what cannot be allowed says why', async () => {
  const world = new World({ settings: '[sandbox]\ndenied_domains = ["*.bad.test"]\n' });
  const step = await startStepper(world, '-p', 'batch');
  assert.match(await step('curl -s http://files.test/'), 'network = "denied"');
  assert.equal(await inbox(world), []);
  await world.ok(['new', '-n', 'wide', '-p', 'research', 'sleep', '600']);
  await world.ok(['new', '-n', 'usual', 'sleep', '600']);
  for (const [name, host, code, advice] of [
    ['api', 'files.test', 1, 'network = "restricted"'],
    ['wide', 'files.test', 1, 'has an open network'],
    ['usual', 'a.bad.test', 1, 'Take it out of denied_domains'],
    ['usual', 'localhost:5432', 1, 'add it to host_ports'],
    ['usual', 'a b', 2, 'is not a host'],
  ]) {
    const outcome = await world.sandmux(['allow', name, host, '--save']);
    assert.is(outcome.code, code);
    assert.match(outcome.stderr, advice);
  }
  assert.not.match(world.read(world.settingsFile), 'allowed_domains');
});

function approvalsWithDashboard(holdMs) {
  const items = new Set();
  const session = { dashboardOpen: true, ask: ({ id }) => items.add(id), withdraw: (id) => items.delete(id) };
  return { items, approvals: new Approvals(session, () => undefined, holdMs) };
}

test('a held connection that no one answers is let go, and its question stays', async () => {
  const { items, approvals } = approvalsWithDashboard(10);
  let answered;
  void approvals.ask({ host: 'a.test', port: 443 }).then((result) => (answered = result));
  await until('the hold to end', () => answered === false);
  assert.is(items.size, 1);
});

test('10,000 blocked hosts make a short inbox, and those beyond it are not held', async () => {
  const { items, approvals } = approvalsWithDashboard();
  const asked = Array.from({ length: 10_000 }, (_, index) => approvals.ask({ host: `h${index}.test`, port: 443 }));
  assert.is(items.size, MOST_QUESTIONS + 1);
  assert.is(await asked.at(-1), false);
  approvals.settle(() => true);
  assert.is((await Promise.all(asked)).filter(Boolean).length, MOST_QUESTIONS);
});

test.run();
