import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { addClusterSite, type ClusterSite } from '../../../fixtures/cluster/index.ts';
import { afterTest, tests, until, World } from '../../../fixtures/harness/index.ts';
import { stateOf } from '../../../fixtures/hibernation.ts';
import { FAKE_KEYS, startModelServer } from '../../../fixtures/model-server/index.ts';
import { totalTokens } from '../../usage/tokens.ts';
import { PEER_PORT } from './firewall.ts';

const test = tests('the inside of a pod');

/** Runs a script in the agent's container. Every line must succeed. */
function inside(world: World, name: string, script: string): Promise<string> {
  return world.ok(['shell', name, '--', 'bash', '-ec', script]);
}

async function podOf(
  world: World,
  site: ClusterSite,
  name: string,
): Promise<{ name: string; uid: string; address: string }> {
  const id = (await world.session(name))?.id ?? name;
  const pods = await site.get<{ metadata: { name: string; uid: string }; status: { podIP: string } }>('pods');
  const { metadata, status } = pods.find((pod) => pod.metadata.name.includes(id)) ?? assert.unreachable('no pod');
  return { ...metadata, address: status.podIP };
}

test.asRoot('the agent is confined, and its terminal, ports, limits and second start work', async () => {
  const server = createServer((_request, response) => response.end('from outside'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const { port } = server.address() as AddressInfo;
  const settings = `[sandbox]
    git = "read-write"
    network = "restricted"
    allowed_domains = ["10.88.1.1"]
    allowed_ports = [${port}]
    memory = 400
    cpus = 1
    max_processes = 30
    setup = "echo installed >~/setup-ran"`;
  const world = new World({ settings });
  world.write('.envrc', '');
  world.write('old.bin', 'large\n');
  await world.sh('git lfs install && git lfs track "*.bin" && git add . && git commit -qm Second');
  const site = await addClusterSite(world);
  const outside = await site.forward(port);
  await world.ok(['new', '--on', 'cluster', '-n', 'box', 'bash', '--norc']);
  const sh = (script: string): Promise<string> => inside(world, 'box', script);
  const session = await world.session('box');
  assert.is(session?.runtime, 'pod');
  assert.match(session?.warnings.join('\n') ?? '', /can change \.envrc[^]*max_processes, so only the watchdog/);
  assert.not.match(session?.warnings.join('\n') ?? '', /for (cpus|memory)/);

  const terminal = await world.terminal(['sandmux', 'attach', 'box'], { columns: 100, rows: 30 });
  await terminal.sees('bash-');
  await terminal.type('cat ~/setup-ran; tput cols; sleep 999\r');
  await terminal.sees(/installed\n100\n/);
  await terminal.press('C-c');
  await terminal.resize(90, 30);
  await terminal.type('until [ "$(tput cols)" = 90 ]; do :; done; echo re""sized\r');
  await terminal.sees('resized');

  const rights = `id -u; grep -E '^(CapEff|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2 | xargs`;
  assert.is(await sh(rights), '1000\n0000000000000000 0000000000000000 1 2');
  const found = `find / \\( -path /proc -o -path /usr -o -path /sys -o -path /sandmux/site/program \\) -prune -o \\
    \\( -type s -o -name token -o -name '*.state.json' -o -name checkpoints \\) -print 2>/dev/null || true`;
  assert.is(await sh(`${found}; pgrep -l tmux || true`), '');
  const writes = `common=$(git rev-parse --git-common-dir) own=$(git rev-parse --git-dir)
    for file in /etc/x /run/x /sandmux/site/program/x .git $own/commondir $own/gitdir $common/config $common/hooks/pre-commit \\
      $common/objects/info/alternates /run/sandmux-git/config; do (: >>$file) 2>/dev/null && echo wrote $file; done
    for path in .git $own $PWD; do mv $path $path.old 2>/dev/null && echo moved $path; done
    git config core.fsmonitor x 2>/dev/null && echo configured
    cat old.bin && echo work >new.bin && git add new.bin && git lfs ls-files -n && git commit -qm Work && git log -1 --format=%s`;
  assert.is(await sh(writes), 'large\nnew.bin\nold.bin\nWork');
  const piped = await world.sandmux(['shell', 'box', '--', 'sh', '-c', 'cat; echo no >/dev/stderr; exit 7'], {
    input: 'a\nb',
  });
  assert.equal(piped, { code: 7, stdout: 'a\nb', stderr: 'no\n' });

  const network = `curl -sS http://${outside}; echo
    curl -sS --noproxy '*' http://${outside} 2>/dev/null || echo "direct $?"
    (echo >/dev/udp/${outside.replace(':', '/')}) 2>&1 | grep -o 'not permitted'`;
  assert.is(await sh(network), 'from outside\ndirect 7\nnot permitted');
  await world.ok(['publish', 'box', '3000']);
  await sh('echo served >/tmp/page; setsid python3 -m http.server -d /tmp 3000 >/dev/null 2>&1 &');
  const published = (await world.session('box'))?.ports[0]?.host;
  const page = (): Promise<string> => fetch(`http://127.0.0.1:${published}/page`).then((answer) => answer.text());
  await until('the published port', async () => (await page().catch(String)) === 'served\n');

  await terminal.type('for i in $(seq 40); do sleep 999 & done\r');
  await world.untilStatus('box', 'paused');
  assert.is(await sh('ps -o state= -C sleep,python3 | sort -u'), 'T');
  const tooMuch = await world.sandmux(['continue', 'box', '--max-processes', '99', '--memory', '4096']);
  assert.match(tooMuch.stderr, 'cannot be raised above 564 MB');
  await world.ok(['continue', 'box', '--max-processes', '99', '--memory', '500']);
  assert.not.match(await sh('ps -o state= -C sleep,python3'), 'T');

  const first = await podOf(world, site, 'box');
  await terminal.type('exit 3\r');
  assert.is((await world.untilStatus('box', 'failed')).exitCode, 3);
  await world.ok(['restart', 'box']);
  const again =
    'pgrep -l "sleep|python" || true; ls /tmp; cat ~/setup-ran; git commit -qm Again --allow-empty; git log -2 --format=%s';
  assert.is(await sh(again), 'installed\nAgain\nWork');
  assert.is((await podOf(world, site, 'box')).uid, first.uid);
});

test.asRoot('no agent starts without the firewall, which also keeps other pods out', async () => {
  const settings = `[profiles.web]
    network = "open"
    [profiles.scratch]
    workspace = "throwaway"
    [profiles.mounted]
    mounts = ["docs"]`;
  const world = new World({ settings });
  world.write('docs/page.md', '');
  await world.sh('git add . && git commit -qm Second');
  const site = await addClusterSite(world);
  const start = (name: string, ...flags: string[]): string[] => ['new', '--on', 'cluster', '-n', name, ...flags, 'cat'];
  const refusal = async (args: string[]): Promise<string> => {
    const { code, stderr } = await world.sandmux(args);
    assert.is.not(code, 0);
    return stderr;
  };
  assert.match(await refusal(start('scratch', '-p', 'scratch')), 'cannot give a session a throwaway workspace');
  assert.match(await refusal(start('mounted', '-p', 'mounted')), 'a pod cannot have the mount docs');

  // As an admission webhook might, this changes the rules on their way to the cluster.
  renameSync(join(world.bin, 'kubectl'), join(world.bin, 'real-kubectl'));
  const withRules = (edit: string): string =>
    world.program(
      'kubectl',
      `case " $* " in *" create "*) sed '${edit}' | real-kubectl "$@";; *) exec real-kubectl "$@";; esac`,
    );
  withRules('s/"table inet[^"]*"/"list tables"/');
  assert.match(
    await refusal(start('none')),
    /policy does not hold.* agent was not started: a TCP connection to .*10\./,
  );
  withRules('s/table inet/no such command/');
  assert.match(await refusal(start('broken')), /container "firewall" (has failed|sets it)/);
  withRules('s/meta skgid/meta nfproto ipv6 meta l4proto udp accept; &/');
  assert.match(await refusal(start('gap')), /policy does not hold.* a UDP packet to the pod's address ff01::1/);
  withRules('');
  const { profile } = await world.json(['site', 'test', '--json']);
  assert.equal([profile.runtime, profile.passed], ['pod', true]);
  assert.match(JSON.stringify(profile.findings), 'no token for the cluster","result":"enforced');
  await world.ok(start('closed', '-p', 'review', '--dir', 'docs'));
  const readOnly =
    'ls; for file in x ../x "$(git rev-parse --git-dir)/x"; do (: >$file) 2>/dev/null && echo $file; done; : >~/x';
  assert.is(await inside(world, 'closed', readOnly), 'page.md');

  await site.kubectl(['label', 'namespace', site.namespace, 'pod-security.kubernetes.io/enforce=restricted']);
  assert.match(await refusal(start('forbidden')), /violates PodSecurity.*NET_ADMIN[^]*network = "open"/);
  await world.ok(start('open', '-p', 'web', '--publish', '8000'));
  const serve = (port: number): string => `setsid python3 -m http.server ${port} >/dev/null 2>&1 &
    until curl -s localhost:${port} >/dev/null; do sleep 0.05; done`;
  await Promise.all([inside(world, 'closed', serve(PEER_PORT)), inside(world, 'open', serve(8000))]);
  const [closed, open] = [await podOf(world, site, 'closed'), await podOf(world, site, 'open')];
  const inSupervisor = (script: string): Promise<string> =>
    site.kubectl(['exec', closed.name, '-c', 'supervisor', '--', 'bash', '-ec', script]);
  // The supervisor's container may connect anywhere, which shows that the way between the two pods is there.
  assert.match(await inSupervisor(`curl -sS http://${open.address}:8000`), 'README.md');
  // The agent has taken the port for other pods. It gets nothing there, even while the supervisor keeps that open.
  const get = `curl -s -m 1 http://${closed.address}:${PEER_PORT} || echo $?`;
  assert.is(await inside(world, 'open', get), '28');
  await inSupervisor(
    `knock() { echo >/dev/udp/127.0.0.1/${PEER_PORT}; }; knock; while sleep 1; do knock; done &>/dev/null &`,
  );
  assert.is(await inside(world, 'open', get), '28');
  const host = (await world.session('open'))?.ports[0]?.host;
  assert.is((await fetch(`http://127.0.0.1:${host}/README.md`)).status, 200);
});

test.asRoot("a second session gets the project from the first one's pod, unless that is damaged", async () => {
  const world = new World({ settings: '[sandbox]\ngit = "read-write"\ncopy_files = ["deps"]\n' });
  const large = 4 * 2 ** 20;
  for (const path of ['large', 'deps/large', '../lib/large']) world.write(path, randomBytes(large));
  world.write('.gitignore', 'deps\n');
  await world.sh(`(cd ../lib && git init -q && git add . && git commit -qm Library)
    git -c protocol.file.allow=always submodule -q add ../lib lib; git add . && git commit -qm Large`);
  const site = await addClusterSite(world);
  const sentFor = async (name: string): Promise<number> => {
    const before = site.link.counts.up;
    await world.ok(['new', '--on', 'cluster', '-n', name, 'cat']);
    return site.link.counts.up - before;
  };
  const first = await sentFor('first');
  const secret = await inside(world, 'first', 'echo private | git hash-object -w --stdin');
  world.write('later', '');
  await world.sh('git add . && git commit -qm Later');
  const second = await sentFor('second');
  assert.ok(second < first - 2.9 * large, `${second} bytes after ${first}`);
  const sums = 'sha1sum large deps/large lib/large';
  const look = `git fsck --no-dangling >&2; git log --format=%s; ${sums}; git cat-file -e ${secret} || echo none`;
  const expected = `Later\nLarge\nFirst\n${await world.sh(sums)}\nnone`;
  assert.is(await inside(world, 'second', look), expected);

  const damage = `pack=$(ls -S $(git rev-parse --git-common-dir)/objects/pack/*.pack | head -1)
    chmod u+w $pack; dd if=/dev/zero of=$pack bs=1K seek=1024 count=1 conv=notrunc`;
  await Promise.all(['first', 'second'].map((name) => inside(world, name, damage)));
  assert.ok((await sentFor('third')) > second + 0.9 * large);
  assert.is(await inside(world, 'third', look), expected);
});

test.asRoot(
  'Claude Code works in a pod with its key hidden, an MCP server and a check, and can hibernate',
  async () => {
    const model = await startModelServer();
    const settings = `[mcp.notes]
    command = "node"
    args = ["server.cjs"]
    [sandbox]
    mcp = ["notes"]
    check = "cat ~/made"
    max_tokens = 1000000`;
    const world = new World({ settings, env: { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY } });
    world.write('server.cjs', MCP_SERVER);
    const site = await addClusterSite(world, { agents: 'real' });
    world.env.ANTHROPIC_BASE_URL = `http://${await site.forward(model.port)}`;
    model.when('fails this check', { run: 'echo mended >~/made' }, { say: 'mended' });
    const prompt = `first ${model.script({ run: 'echo "key $ANTHROPIC_API_KEY"; stat -fc %T ~/.claude' }, { say: 'hello from the pod' })}`;
    await world.ok(['new', '--on', 'cluster', '-n', 'real', '--until-check', '2', '--prompt', prompt, 'claude']);
    const turn = await model.untilTurn('first', 1);
    assert.match(JSON.stringify(turn.headers), FAKE_KEYS.ANTHROPIC_API_KEY);
    assert.match(turn.results[0] ?? '', /key \S+\ntmpfs/);
    assert.not.match(JSON.stringify(turn.body), FAKE_KEYS.ANTHROPIC_API_KEY);
    assert.match(JSON.stringify(turn.body), 'mcp__notes__read_note');
    await model.untilTurn('fails this check', 1);
    await world.ok(['wait', 'real']);
    assert.is((await world.session('real'))?.check, 'passed');

    await inside(world, 'real', 'setsid sleep 999 >/dev/null 2>&1 & echo $! >/tmp/pid');
    assert.match((await world.sandmux(['hibernate', 'real'])).stderr, 'still running in it: sleep');
    await inside(world, 'real', 'kill $(cat /tmp/pid)');
    await world.ok(['continue', 'real', '--max-tokens', '2000000']);
    const { id } = (await world.session('real')) ?? assert.unreachable('no session');
    const counted = (): number => stateOf(world, id).usage.tokens;
    const park = async (): Promise<void> => {
      await world.ok(['hibernate', 'real']);
      await until('the pod to go', async () => (await site.get('pods')).length === 0);
    };
    const archives = (): Promise<string> => world.sh(`find ${site.cluster.volumesDir} -path '*${id}/ram-disks.*'`);
    await inside(world, 'real', 'echo kept >/tmp/note; echo shared >/dev/shm/note');
    await park();
    assert.match(await archives(), /^\S+\.tar$/);
    const used = totalTokens(stateOf(world, id).spent);
    assert.ok(used > 0);
    await world.ok(['send', 'real', 'second']);
    assert.match(JSON.stringify((await model.untilTurn('second')).body), 'hello from the pod');
    const onDisk = await world.exec(['grep', '-rlD', 'skip', FAKE_KEYS.ANTHROPIC_API_KEY, site.cluster.volumesDir]);
    assert.equal([onDisk.code, onDisk.stdout], [1, '']);
    await world.ok(['wait', 'real']);
    assert.is(await inside(world, 'real', 'cat /tmp/note /dev/shm/note; echo later >/tmp/note'), 'kept\nshared');
    assert.is(await archives(), '');
    assert.ok(counted() >= used, `${counted()} tokens after ${used}`);
    assert.is(stateOf(world, id).limits.maxTokens, 2_000_000);
    await park();
    assert.is(await inside(world, 'real', 'cat /tmp/note'), 'later');

    await world.ok(['config', 'set', 'sandbox.hide_keys', 'false']);
    await world.ok(['restart', 'real']);
    await world.ok(['wait', 'real']);
    await inside(world, 'real', 'test ! -e /tmp/note; printenv ANTHROPIC_API_KEY >/tmp/key');
    const { stderr } = await world.sandmux(['hibernate', 'real']);
    assert.match(stderr, /has the real ANTHROPIC_API_KEY, so .* must not go to the cluster's disk/);
    assert.is(await archives(), '');
  },
);

const MCP_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } },
    'tools/list': { tools: [{ name: 'read_note', description: 'Reads a note.', inputSchema: { type: 'object' } }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
});`;

test.run();
