import { setTimeout as delay } from 'node:timers/promises';
import { until, World } from '../../fixtures/harness/index.ts';
import { addStoppedSessions } from '../../fixtures/many-sessions.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import type { SessionJson } from '../../src/records/session.ts';
import { openClient } from './client.ts';
import { byTurns, type Row, time } from './row.ts';

const AWAKE = 200;
const STOPPED = 800;
const STARTED_AT_ONCE = 2;

export async function measureListing(): Promise<Row[]> {
  const [one, many] = [await withAwakeSessions(1), await withAwakeSessions(AWAKE)];
  await addStoppedSessions(many, STOPPED);
  await until('the sessions to be idle', async () => (await statusCounts(many)) === `${AWAKE} ${STOPPED}`);
  await delay(10_000);
  const compare = async (measure: string, take: (world: World) => Promise<number>): Promise<Row> => {
    const samples = await byTurns(11, { ours: () => take(many), peers: () => take(one) });
    const counts = await statusCounts(many);
    if (counts !== `${AWAKE} ${STOPPED}`) throw new Error(`The idle and the stopped sessions numbered ${counts}`);
    return {
      measure: `${measure}, at 1,000 sessions, ${AWAKE} of them awake`,
      peer: 'the same at 1',
      unit: 'ms',
      ...samples,
      atMost: 2,
    };
  };
  return [
    await compare('`list --json`', (world) => time(() => world.ok(['list', '--json']))),
    await compare("the dashboard's first frame", (world) => firstFrame(world, world === many ? AWAKE : 1)),
  ];
}

async function withAwakeSessions(count: number): Promise<World> {
  const world = new World({
    git: false,
    settings: '[sandbox]\nhibernate_after = "none"\n',
    env: { ANTHROPIC_API_KEY: 'sk-ant-api03-fake-key-for-the-benchmark' },
  });
  installStandIn(world, 'claude');
  let started = 0;
  const startSome = async (): Promise<void> => {
    while (started++ < count) await world.ok(['new', 'claude']);
  };
  await Promise.all(Array.from({ length: STARTED_AT_ONCE }, startSome));
  return world;
}

/** How many sessions are idle with a supervisor, and how many are stopped. */
async function statusCounts(world: World): Promise<string> {
  const sessions = await world.json<SessionJson[]>(['list', '--json']);
  const awake = sessions.filter(({ status, pid }) => status === 'idle' && pid !== null);
  return `${awake.length} ${sessions.filter(({ status }) => status === 'stopped').length}`;
}

/** The frame counts only with the sessions in it. */
async function firstFrame(world: World, idle: number): Promise<number> {
  const began = performance.now();
  const dashboard = openClient(world, ['sandmux', '--popup']);
  await Promise.all([dashboard.shown(`${idle} idle`), dashboard.shown('quit')]);
  const took = performance.now() - began;
  dashboard.type('q');
  await delay(1000);
  return took;
}
