import { setTimeout as delay } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { addClusterSite } from '../../fixtures/cluster/index.ts';
import { until, World } from '../../fixtures/harness/index.ts';
import { FAKE_KEYS, firstRunFiles, startModelServer } from '../../fixtures/model-server/index.ts';
import { expose } from '../../fixtures/network/expose.ts';
import { addSshSite, type SshHost } from '../../fixtures/sshd/index.ts';
import { agents } from '../../src/agents/table.ts';
import { IMAGE_USER } from '../../src/image/name.ts';
import { openClient } from './client.ts';
import { BARE_VARIABLES, endSession, endWindow, watchWindows } from './ready.ts';
import { byTurns, type Row } from './row.ts';
import { ECHO, medianEcho } from './terminal.ts';

const DELAY_MS = 50;
const KEYS = 20;

/** Over ssh: to the real agent's prompt, on a near and on a far host, and the echo of a key on the far one. */
export async function measureSsh(): Promise<Row[]> {
  const world = new World({ realAgents: true });
  const host = await addSshSite(world, { realAgents: true });
  const agent = await bareAgent(world, host.laptopAddress);
  for (const [path, content] of Object.entries(firstRunFiles(host.world.project)))
    host.world.write(`../${path}`, content);
  const bare = ['ssh', '-t', host.name, `. ./.profile; cd project; exec ${quote(agent)}`];
  const compare = await startComparer(world, host.name, bare);
  const rows: Row[] = [];
  for (const delayMs of [0, DELAY_MS]) {
    host.link.delay(delayMs);
    const measure = `\`new --on\` an ssh host to Claude's prompt, ${delayMs} ms away`;
    rows.push({ measure, peer: '`ssh -t` with the agent', unit: 'ms', ...(await compare(5)), atMost: 1.5 });
  }
  return [...rows, await measureEcho(world, host)];
}

async function measureEcho(world: World, { name }: SshHost): Promise<Row> {
  const ours = openClient(world, ['sandmux', 'new', '--attach', '--on', name, 'sh', '-c', ECHO]);
  await ours.shown('ready');
  const peers = openClient(world, ['ssh', '-t', '-e', 'none', name, ECHO]);
  await peers.shown('ready');
  const samples = await byTurns(3, { ours: () => medianEcho(ours, KEYS), peers: () => medianEcho(peers, KEYS) });
  return { measure: `key echo, p50, ${DELAY_MS} ms away`, peer: 'plain `ssh -t`', unit: 'ms', ...samples, atMost: 1.2 };
}

/** On a cluster: to the real agent's prompt, beside a Job with no volume, which is entered the moment that it runs. */
export async function measureClusterStart(): Promise<Row[]> {
  const world = new World({ realAgents: true });
  const site = await addClusterSite(world, { agents: 'real' });
  const agent = await bareAgent(world, site.laptopAddress);
  const settings = firstRunFiles(IMAGE_USER.home)['.claude.json'] ?? '';
  const inPod = `printf %s ${quote([settings])} >"$CLAUDE_CONFIG_DIR/.claude.json"; exec ${quote(agent)}`;
  const script = `kubectl() { command kubectl --namespace ${site.namespace} "$@"; }
    kubectl create job bare --image ${site.image} -- sh -c 'trap exit TERM; sleep 600 & wait'
    read -r pod < <(kubectl get pods -l job-name=bare --field-selector status.phase=Running --watch -o name)
    kubectl exec -it "$pod" -- sh -c ${quote([inPod])}`;
  const compare = await startComparer(world, site.name, ['bash', '-c', script], async () => {
    await site.kubectl(['delete', 'job', 'bare', '--ignore-not-found']);
    await until('the pods to be gone', async () => (await site.get('pods')).length === 0);
  });
  const measure = "`new --on` a cluster to Claude's prompt";
  return [{ measure, peer: 'a Job, and `kubectl exec` with the agent', unit: 'ms', ...(await compare(7)), atMost: 2 }];
}

/** Points the world at a mock model, and returns the command that starts the agent without sandmux. */
async function bareAgent(world: World, address: string): Promise<string[]> {
  const url = `http://${await expose((await startModelServer()).port, address)}`;
  const variables = { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL: url, ...BARE_VARIABLES };
  Object.assign(world.env, variables);
  const words = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return ['env', ...words, 'claude', ...(agents.claude.yolo.args ?? [])];
}

/** Both sides run in a tmux window, and are timed until that shows the agent's input box. */
async function startComparer(
  world: World,
  site: string,
  bare: string[],
  tidy = (): Promise<void> => delay(500),
): Promise<(rounds: number) => ReturnType<typeof byTurns>> {
  const nextPrompt = await watchWindows(world);
  const env = { TMUX: await world.tmux('display-message', '-p', '#{socket_path},#{pid},0') };
  const toPrompt = async (start: () => Promise<unknown>, end: () => Promise<void>): Promise<number> => {
    const began = performance.now();
    const [shownAt] = await Promise.all([nextPrompt('claude'), start()]);
    await end();
    await tidy();
    return shownAt - began;
  };
  const ours = (): Promise<string> => world.ok(['new', '--attach', '--on', site, 'claude'], { env });
  const peers = (): Promise<string> => world.tmux('new-window', '-d', '-n', 'bare', ...bare);
  return (rounds) =>
    byTurns(rounds, {
      ours: () => toPrompt(ours, () => endSession(world)),
      peers: () => toPrompt(peers, () => endWindow(world, 'bare')),
    });
}
