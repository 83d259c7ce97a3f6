import { setTimeout as delay } from 'node:timers/promises';
import { until, World } from '../../fixtures/harness/index.ts';
import { turn } from '../../fixtures/hibernation.ts';
import { firstRunFiles, type ModelServer, startModelServer } from '../../fixtures/model-server/index.ts';
import { poll } from '../../src/base/poll.ts';
import { identify, isAlive } from '../../src/base/process-identity.ts';
import { allPids, pssMb } from './processes.ts';
import { byTurns, type Row, time } from './row.ts';

const ROUNDS = { memory: 3, wake: 7 };
/** Long enough for what follows a turn to be over, on both sides. */
const REST_MS = { memory: 5000, wake: 500 };
const BARE_ID = '11111111-2222-4333-8444-555555555555';

/** One session of the real Claude Code, with its key hidden, that has finished a turn. */
export async function measureHibernation(): Promise<Row[]> {
  const model = await startModelServer();
  const world = new World({ realAgents: true, env: model.env, settings: model.settings });
  // The user's tmux server is there already. What it grows by counts toward the session.
  await world.tmux('new-session', '-d', '-s', 'sandmux', 'cat');
  const sessionMb = growth(Number(await world.tmux('display-message', '-p', '#{pid}')));
  await world.ok(['new', '-n', 'api', 'claude']);
  return [await memory(world, sessionMb), await wake(world, model)];
}

/** Returns a measure of the processes that start from now on, and of the growth of that one. */
function growth(server: number): () => number {
  const [before, serverMb] = [allPids(), pssMb(server)];
  const started = (): number[] => allPids().filter((pid) => !before.includes(pid));
  return () => started().reduce((sum, pid) => sum + pssMb(pid), Math.max(0, pssMb(server) - serverMb));
}

async function memory(world: World, processesMb: () => number): Promise<Row> {
  const samples = { ours: [] as number[], peers: [] as number[] };
  const total = async (hibernated: boolean): Promise<number> => {
    await delay(REST_MS.memory);
    const session = await world.session('api');
    if (session?.status !== 'idle' || session.hibernated !== hibernated) throw new Error('The session has ended');
    // Its run folder is in RAM too.
    return processesMb() + Number.parseInt(await world.sh('du -sk "$XDG_RUNTIME_DIR/sandmux"')) / 1024;
  };
  for (let round = 0; round < ROUNDS.memory; round++) {
    await turn(world, `turn ${round} [[run true]]`);
    samples.peers.push(await total(false));
    await world.ok(['hibernate', 'api']);
    samples.ours.push(await total(true));
  }
  const measure = 'memory (PSS) of a hibernated Claude session, all helpers counted';
  return { measure, peer: 'the same session awake', unit: 'MB', ...samples, atMost: 0.02 };
}

async function wake(world: World, model: ModelServer): Promise<Row> {
  for (const [path, text] of Object.entries(firstRunFiles(world.project))) world.write(`../${path}`, text);
  const quiet = ['IS_SANDBOX=1', 'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1', 'DISABLE_INSTALLATION_CHECKS=1'];
  const claude = ['env', ...quiet, 'claude', '--dangerously-skip-permissions'];
  let count = 0;
  const untilModelHasIt = async (start: (prompt: string) => Promise<unknown>, earlier: string): Promise<number> => {
    const prompt = `prompt ${++count}`;
    await delay(REST_MS.wake);
    let starting: Promise<unknown> | undefined;
    const took = await time(async () => {
      starting = start(prompt);
      await poll(() => model.turns.some((request) => request.prompt === prompt), 60_000);
    });
    await starting;
    const { prompts } = await model.untilTurn(prompt);
    if (!prompts[0]?.startsWith(earlier)) throw new Error(`The conversation was not resumed: ${prompts.join(', ')}`);
    return took;
  };
  const bare = async (option: string, earlier: string): Promise<number> => {
    const window = ['new-window', '-d', '-n', 'bare', '-c', world.project, ...claude, `${option}=${BARE_ID}`, '--'];
    const took = await untilModelHasIt((prompt) => world.tmux(...window, prompt), earlier);
    const reply = `Mock reply ${model.turns.at(-1)?.prompts.length}.`;
    await until(reply, async () => (await world.tmux('capture-pane', '-p', '-t', ':bare')).includes(reply));
    const agent = identify(Number(await world.tmux('display-message', '-p', '-t', ':bare', '#{pane_pid}')));
    await delay(REST_MS.wake);
    await world.tmux('kill-window', '-t', ':bare');
    await until('the bare agent to end', () => !isAlive(agent));
    return took;
  };
  await bare('--session-id', 'prompt 1');
  const samples = await byTurns(ROUNDS.wake, {
    async ours() {
      const took = await untilModelHasIt((prompt) => world.ok(['send', 'api', prompt]), 'turn 0');
      await world.ok(['wait', 'api']);
      await world.ok(['hibernate', 'api']);
      return took;
    },
    peers: () => bare('--resume', 'prompt 1'),
  });
  const measure = '`send` to a hibernated Claude, until the model has the prompt';
  return { measure, peer: '`claude --resume` with that prompt', unit: 'ms', ...samples, atMost: 1.5 };
}
