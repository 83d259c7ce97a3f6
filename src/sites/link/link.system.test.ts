import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { tests, until, World } from '../../../fixtures/harness/index.ts';
import { stateOf, turn } from '../../../fixtures/hibernation.ts';
import { FAKE_KEYS } from '../../../fixtures/model-server/index.ts';
import { addSshSite } from '../../../fixtures/sshd/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';

const test = tests('the link to a site');

async function farSession(settings?: string) {
  const world = new World({ settings, env: { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY } });
  const host = await addSshSite(world);
  const agent = installStandIn(host.world, 'claude');
  installStandIn(world, 'claude');
  const reply = '{"type":"assistant","message":{"content":[{"type":"text","text":"all done"}]}}';
  const first = `[[save ${reply}]]`;
  const { id } = await world.json(['new', '--json', '--on', 'big', '-n', 'api', '--prompt', first, 'claude']);
  assert.is(await world.ok(['wait', 'api']), 'idle');
  const untilReachable = (wanted: boolean) =>
    until(`reachable to be ${wanted}`, () => (stateOf(world, id).unreachable === undefined) === wanted);
  return { world, host, id, untilReachable, prompts: () => agent.prompts().slice(1) };
}

test.asRoot('commands, ports and notifications go over one connection', async () => {
  const notify = `notify_command = 'echo "$SANDMUX_SESSION $SANDMUX_EVENT" >>"$HOME/told"'\n`;
  const { world, host, prompts } = await farSession(notify);
  const { connections } = host.link.counts;
  assert.is(await world.ok(['answer', 'api']), 'all done');
  await world.ok(['rename', 'api', 'far']);

  const piped = await world.sandmux(['shell', 'far', 'sh', '-c', 'wc -c; echo oops >&2; exit 7'], {
    input: Buffer.alloc(3_000_000),
  });
  assert.equal(piped, { code: 7, stdout: '3000000\n', stderr: 'oops\n' });

  await turn(world, '[[run curl -s -m 1 http://files.test/]]', 'far');
  assert.equal((await world.json(['inbox', '--json']))[0].kind, 'network');
  await world.ok(['deny', 'far', 'files.test']);
  await until('the inbox to be empty', async () => (await world.json(['inbox', '--json'])).length === 0);
  assert.match(await world.ok(['logs', 'far', '--network']), /files\.test.*refused/);
  await until('both notifications', () => /api finished\n[^]*far network/.test(world.read('../told')));

  const port = await world.json(['publish', 'far', '8123', '--json']);
  await world.ok(['send', 'far', '[[run python3 -m http.server 8123]]']);
  const page = () => fetch(`http://127.0.0.1:${port.host}/README.md`).then((answer) => answer.text());
  assert.is(await until('the page', () => page().catch(() => '')), 'A project.\n');
  assert.equal((await world.session('far'))?.ports, [{ sandbox: 8123, host: port.host }]);
  assert.is(prompts().length, 2);

  await world.ok(['stop', 'far']);
  assert.match(await world.logs('far'), 'http.server');
  assert.equal(await page().catch(() => 'closed'), 'closed');
  assert.is(host.link.counts.connections, connections);
});

test.asRoot('the dashboard and the window follow a session through a cut', async () => {
  const { world, host, prompts } = await farSession();
  const terminal = await world.dashboard({ columns: 100, rows: 30 });
  assert.match(await terminal.sees('turn done'), /api .*idle .*claude .*big/);
  assert.is((await world.session('api'))?.window, null);
  host.link.cut();
  await terminal.sees(/api .*idle .*unreachable/);
  host.link.restore();
  await terminal.stopsSeeing('unreachable');
  await turn(world, '[[run seq 1000 1100]]');
  await terminal.sees('1100');

  await terminal.press('Enter');
  await terminal.stopsSeeing('quit');
  await terminal.sees('turn done');
  await terminal.resize(91, 27);
  await until('the size to arrive', async () => (await world.ok(['shell', 'api', 'sh', '-c', SIZE])) === '26 91');
  host.link.cut();
  await terminal.sees('reconnecting');
  await terminal.type('lost');
  host.link.restore();
  await terminal.stopsSeeing('reconnecting');
  await terminal.type('[[run seq 2000 2100]]é');
  await terminal.press('C-b', 'C-b', 'Enter');
  await terminal.sees('2100');
  assert.is(prompts().at(-1), '[[run seq 2000 2100]]é');
  const { window } = await world.session('api');
  const history = await world.tmux('capture-pane', '-p', '-S', '-', '-t', window);
  assert.match(history, '\n1001\n');
  assert.match((await world.sandmux(['hibernate', 'api'])).stderr, 'its window is in view');

  await terminal.press('C-b', 'l');
  await terminal.sees('quit');
  await world.ok(['hibernate', 'api']);
  await terminal.sees(/api .*hibernated/);
  await turn(world, '[[say awake]]');
  await terminal.sees('awake');
  await world.ok(['stop', 'api']);
  await until(
    'its window to close',
    async () => !(await world.tmux('list-windows', '-F', '#{window_id}')).includes(window),
  );
});

/** The size of the agent's terminal, from a shell beside it. */
const SIZE = 'stty size </proc/$(pgrep -f bin/claude | head -n 1)/fd/0';

test.asRoot('a prompt arrives once or is refused, and a killed link is started again', async () => {
  const { world, host, id, prompts, untilReachable } = await farSession();
  host.link.cut();
  await untilReachable(false);
  const refused = await world.sandmux(['send', 'api', 'never']);
  assert.match(refused.stderr, 'the prompt was not sent, because big is unreachable');
  assert.is(refused.code, 1);
  assert.match((await world.sandmux(['wait', 'api', '--timeout', '0'])).stderr, 'timed out: big is unreachable');
  host.link.restore();
  await world.ok(['wait', 'api']);

  // The site takes it, and its answer is lost.
  host.link.freeze('down');
  const sending = world.sandmux(['send', 'api', 'once']);
  await until('the prompt to arrive', () => prompts().includes('once'));
  host.link.cut();
  const held = await sending;
  assert.equal([held.code, /The prompt is kept/.test(held.stderr)], [0, true]);
  host.link.restore();
  await world.ok(['wait', 'api']);

  // Nobody is told of this loss, and both the first copy and the second arrive in the end.
  host.link.freeze();
  const [late, allow] = await Promise.all([
    world.sandmux(['send', 'api', 'late']),
    world.sandmux(['allow', 'api', 'late.test']),
  ]);
  assert.match(late.stderr, 'The prompt is kept');
  assert.match(allow.stderr, 'contact with big was lost');

  // As after a reboot.
  process.kill(stateOf(world, id).link.pid, 'SIGKILL');
  rmSync(join(world.runtimeDir, 'sandmux'), { recursive: true });
  host.link.restore();
  await turn(world, '[[run curl -s -m 1 http://late.test/]]');
  assert.equal(prompts().slice(0, -1), ['once', 'late']);
  assert.match(await world.ok(['inbox']), 'late.test');
  assert.not(existsSync(join(world.stateDir, 'files', id, 'prompts/0000000001.json')));

  const terminal = await world.dashboard();
  await terminal.press('i');
  await terminal.sees(/❯ api +network/);
  host.link.cut();
  await terminal.sees(/❯ api +network .*unreachable · blocked late\.test/);
});

test.run();
