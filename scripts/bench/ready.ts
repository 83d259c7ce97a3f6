import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { afterTest, until, World } from '../../fixtures/harness/index.ts';
import { firstRunFiles } from '../../fixtures/model-server/agent-setup.ts';
import { FAKE_KEYS } from '../../fixtures/model-server/index.ts';
import { serveProviders } from '../../fixtures/sign-in-server/providers.ts';
import { agents } from '../../src/agents/table.ts';
import { Screen } from '../../src/supervisor/features/interaction/screen.ts';
import { byTurns, type Row } from './row.ts';

type AgentName = 'claude' | 'codex';

const [COLUMNS, ROWS] = [120, 40];
const ROUNDS = 7;
/** A person's time in the form, and the time for a round's processes to end. */
const PAUSE_MS = 1000;

/** What sandmux sets for an agent in a sandbox, and what spares the bare one the same work at its start. */
export const BARE_VARIABLES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  DISABLE_INSTALLATION_CHECKS: '1',
  IS_SANDBOX: '1',
};
const BARE_CODEX_SETTINGS = `check_for_update_on_startup = false
analytics.enabled = false
features = { daemon_auto_start = false, plugins = false }
`;

/** From `new`, and from `Enter` on the dashboard, to the real agent's input box, beside the agent in a bare window. */
export async function measureReady(): Promise<Row[]> {
  const world = await agentWorld();
  const nextPrompt = await watchWindows(world);
  const rows: Row[] = [];
  const toPrompt = async (agent: AgentName, start: () => Promise<unknown>): Promise<number> => {
    const [began, shown] = [performance.now(), nextPrompt(agent)];
    await start();
    return (await shown) - began;
  };
  const compare = async (
    measure: string,
    agent: AgentName,
    atMost: number,
    ours: () => Promise<number>,
  ): Promise<void> => {
    const bare = ['new-window', '-d', '-n', 'bare', agent, ...(agents[agent].yolo.args ?? [])];
    const samples = await byTurns(ROUNDS, {
      ours: () => ours().finally(() => endSession(world)),
      peers: () => toPrompt(agent, () => world.tmux(...bare)).finally(() => endWindow(world, 'bare')),
    });
    rows.push({ measure, peer: 'the agent in a bare tmux window', unit: 'ms', ...samples, atMost });
  };

  const env = { TMUX: await world.tmux('display-message', '-p', '#{socket_path},#{pid},0') };
  for (const agent of ['claude', 'codex'] as const) {
    const start = (): Promise<string> => world.ok(['new', agent], { env });
    await compare(`\`new ${agent}\` to its prompt, keys hidden`, agent, 1.5, () => toPrompt(agent, start));
  }
  await world.tmux('new-window', '-d', '-n', 'board', 'sandmux');
  const press = (...keys: string[]): Promise<string> => world.tmux('send-keys', '-t', 'board', ...keys);
  const sees = (text: string): Promise<unknown> =>
    until(text, async () => (await world.tmux('capture-pane', '-p', '-t', 'board')).includes(text));
  for (const agent of ['claude', 'codex'] as const) {
    await compare(`\`Enter\` on the dashboard to ${agent}'s prompt`, agent, 1.3, async () => {
      await sees('quit');
      await press('n', agent.slice(0, 2));
      await sees(`‹${agent}›`);
      await delay(PAUSE_MS);
      return toPrompt(agent, () => press('Enter'));
    });
  }
  return rows;
}

async function agentWorld(): Promise<World> {
  const world = new World({ realAgents: true, env: { ...FAKE_KEYS, ...BARE_VARIABLES } });
  await serveProviders(world);
  // NODE_EXTRA_CA_CERTS would add 50 ms and more to each start of Node, which few users have to pay.
  world.env.SSL_CERT_FILE = world.env.NODE_EXTRA_CA_CERTS ?? '';
  delete world.env.NODE_EXTRA_CA_CERTS;
  for (const [path, content] of Object.entries(firstRunFiles(world.project))) {
    world.write(`../${path}`, path === '.codex/config.toml' ? BARE_CODEX_SETTINGS + content : content);
  }
  for (const agent of ['claude', 'codex']) {
    const inside = await world.ok(['run', '--shell', agent], { input: 'env; cat ~/.codex/auth.json; true' });
    const isHidden = inside.includes('_API_KEY') && !Object.values(FAKE_KEYS).some((key) => inside.includes(key));
    if (!isHidden) throw new Error(`${agent} has no key, or its real one`);
  }
  return world;
}

/**
 * Starts tmux with a client that is sent every window's output as it comes. The result waits for the next new window that
 * shows the agent's input box, and gives the time at which that was printed.
 */
export async function watchWindows(world: World): Promise<(agent: AgentName) => Promise<number>> {
  await world.tmux('new-session', '-d', '-x', `${COLUMNS}`, '-y', `${ROWS}`, 'cat');
  const client = spawn('tmux', ['-C', 'attach'], { env: world.env, cwd: world.project });
  afterTest(() => client.kill());
  await until('the client', async () => (await world.tmux('list-clients')) !== '');
  let onOutput: ((pane: string, data: Buffer) => void) | undefined;
  createInterface(client.stdout.setEncoding('latin1')).on('line', (line) => {
    const [, pane, text] = /^%output (%\d+) (.*)/s.exec(line) ?? [];
    const bytes = text?.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
    if (pane && bytes) onOutput?.(pane, Buffer.from(bytes, 'latin1'));
  });
  return (agent) =>
    new Promise((resolve, reject) => {
      const screens = new Map<string, Screen>();
      const shown = (): string => [...screens.values()].map((screen) => screen.text()).join('\n');
      const timer = setTimeout(() => reject(new Error(`${agent} showed no prompt:\n${shown()}`)), 60_000);
      onOutput = async (pane, data) => {
        const at = performance.now();
        const screen = screens.get(pane) ?? new Screen(COLUMNS, ROWS);
        screens.set(pane, screen);
        await screen.write(data);
        const view = screen.view();
        // Codex draws its box before it has read its settings.
        const isLoading = view.rows.some((row) => row.trim() === 'loading');
        if (isLoading || agents[agent].interaction.status.inputBox?.(view) !== 'empty') return;
        onOutput = undefined;
        clearTimeout(timer);
        resolve(at);
      };
    });
}

export async function endSession(world: World): Promise<void> {
  const [session] = await world.json<{ name: string }[]>(['list', '--json']);
  await world.ok(['stop', session?.name ?? '']);
  await world.ok(['rm', session?.name ?? '']);
}

export async function endWindow(world: World, name: string): Promise<void> {
  await world.tmux('kill-window', '-t', name);
  await delay(PAUSE_MS);
}
