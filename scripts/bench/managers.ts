import { execaSync } from 'execa';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { processes } from '../../fixtures/faults/aftermath.ts';
import { checkout, until, World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import { signalIfThere } from '../../src/base/process-tree.ts';
import { type Client, openClient } from './client.ts';
import { output } from './peers.ts';
import { allPids, expectRunning, pssMb, totalCpuMs } from './processes.ts';
import { byTurns, type Row, time } from './row.ts';

const SESSIONS = 10;
const IDLE_MS = 10_000;
const SETTLE_MS = 1500;
const PACKAGES = join(checkout, 'fixtures/managers/node_modules');
const PROMPT = 'shortcuts';

interface Cost {
  cpu: number;
  memory: number;
}

interface Manager {
  name: string;
  argv: string[];
  /** Text on its list of sessions. */
  list: string;
  /** Starts the agent in a worktree, and leaves the list in view. */
  startAgent(world: World, client: Client, index: number): Promise<void>;
}

const SANDMUX: Manager = {
  name: 'sandmux',
  argv: ['sandmux'],
  list: 'quit',
  async startAgent(world, _client, index) {
    await world.ok(['new', '-n', `s${index}`, 'claude'], { cwd: join(world.home, `w${index}`) });
    await world.untilStatus(`s${index}`, 'idle');
  },
};

const PEERS: Manager[] = [
  {
    name: '`ccmanager`',
    argv: [join(PACKAGES, '@kodaikabasawa/ccmanager-linux-x64/bin/ccmanager')],
    list: 'Exit',
    async startAgent(_world, client, index) {
      await press(client, String(index), PROMPT);
      await press(client, '\x05', this.list);
    },
  },
  {
    name: '`orchestra`',
    argv: [join(PACKAGES, '.bin/orchestra')],
    list: 'PRIMARY',
    async startAgent(world, _client, index) {
      await output(world, [...this.argv, '--branch', `w${index}`, '--new-tmux', '--cmd', 'claude']);
    },
  },
];

const isAgent = (argv: string[]): boolean => /node$/.test(argv[0] ?? '') && /\/claude$/.test(argv[1] ?? '');

/** sandmux beside two managers that have no sandbox, each with its list open and an idle agent in ten worktrees. */
export async function measureManagers(): Promise<Row[]> {
  const rows: Row[] = [];
  const world = withWorktrees();
  for (const manager of PEERS) {
    const samples = await byTurns(7, {
      ours: () => firstFrame(world, SANDMUX),
      peers: () => firstFrame(world, manager),
    });
    rows.push({ measure: 'from the command to the first frame', peer: manager.name, unit: 'ms', ...samples });
  }
  const ours = await occupy(SANDMUX);
  for (const [index, manager] of PEERS.entries()) {
    const peers = await occupy(manager);
    expectRunning((index + 2) * SESSIONS, isAgent);
    const rounds: Cost[][] = [];
    for (let round = 0; round < 3; round++) rounds.push(await Promise.all([ours, peers].map(whileIdle)));
    const samples = (kind: keyof Cost): Pick<Row, 'ours' | 'peers'> => ({
      ours: rounds.map(([first]) => first?.[kind] ?? NaN),
      peers: rounds.map(([, second]) => second?.[kind] ?? NaN),
    });
    const peer = manager.name;
    rows.push(
      { measure: `CPU with the list open and ${SESSIONS} idle sessions`, peer, unit: 'ms/s', ...samples('cpu') },
      {
        measure: `memory (PSS) with the list open and ${SESSIONS} idle sessions`,
        peer,
        unit: 'MB',
        ...samples('memory'),
      },
    );
  }
  return rows;
}

function withWorktrees(): World {
  const world = new World({ env: { ANTHROPIC_API_KEY: 'sk-ant-api03-fake-key-for-the-benchmark' } });
  installStandIn(world, 'claude');
  // orchestra starts login shells, and asks npm for a newer version, which would hang with no network.
  world.write('../.profile', `PATH=${world.env.PATH}\n`);
  world.program('npm', 'exit 1');
  for (let index = 0; index < SESSIONS; index++)
    execaSync('git', ['worktree', 'add', '-q', `../w${index}`], world.spawnOptions());
  return world;
}

async function firstFrame(world: World, { argv, list }: Manager): Promise<number> {
  const started = newProcesses();
  const took = await time(() => openClient(world, argv).shown(list));
  await delay(500);
  await until('the manager to be gone', () => {
    for (const pid of started()) signalIfThere(pid, 'SIGKILL');
    return started().length === 0;
  });
  return took;
}

/** Leaves the manager running with its sessions, and returns its processes, without the agents. */
async function occupy(manager: Manager): Promise<number[]> {
  const world = withWorktrees();
  const started = newProcesses();
  const client = openClient(world, manager.argv);
  await client.shown(manager.list);
  await delay(IDLE_MS);
  for (let index = 0; index < SESSIONS; index++) await manager.startAgent(world, client, index);
  await delay(IDLE_MS);
  const agents = processes().filter(({ argv }) => isAgent(argv));
  return started().filter((pid) => !agents.some((agent) => agent.pid === pid));
}

function newProcesses(): () => number[] {
  const before = allPids();
  return () => allPids().filter((pid) => !before.includes(pid));
}

async function whileIdle(pids: number[]): Promise<Cost> {
  const before = totalCpuMs(pids);
  await delay(IDLE_MS);
  const cpu = (totalCpuMs(pids) - before) / (IDLE_MS / 1000);
  return { cpu, memory: pids.reduce((sum, pid) => sum + pssMb(pid), 0) };
}

/** Neither manager shows when it takes keys, and both drop those that come just after a change of screen. */
async function press(client: Client, keys: string, expected: string): Promise<void> {
  await delay(SETTLE_MS);
  let isShown = false;
  void client.shown(expected).then(() => (isShown = true));
  client.type(keys);
  await until(`"${expected}" after the keys ${JSON.stringify(keys)}`, () => isShown);
}
