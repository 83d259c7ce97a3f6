import { setTimeout as delay } from 'node:timers/promises';
import { World } from '../../fixtures/harness/index.ts';
import { openClient } from './client.ts';
import { expectRunning } from './processes.ts';
import { byTurns, type Row, time } from './row.ts';

const SESSIONS = 200;

export async function measureListing(): Promise<Row[]> {
  const [one, many] = [await withRunningSessions(1), await withRunningSessions(SESSIONS)];
  await delay(10_000);
  expectRunning(1 + SESSIONS, ([program]) => program === 'cat');
  const compare = async (measure: string, take: (world: World) => Promise<number>): Promise<Row> => {
    const samples = await byTurns(11, { ours: () => take(many), peers: () => take(one) });
    return {
      measure: `${measure}, at ${SESSIONS} running sessions`,
      peer: 'the same at 1',
      unit: 'ms',
      ...samples,
      atMost: 2,
    };
  };
  return [
    await compare('`list --json`', (world) => time(() => world.ok(['list', '--json']))),
    await compare("the dashboard's first frame", firstFrame),
  ];
}

async function withRunningSessions(count: number): Promise<World> {
  const world = new World({ git: false });
  for (let index = 0; index < count; index++) await world.ok(['new', 'cat']);
  return world;
}

async function firstFrame(world: World): Promise<number> {
  const began = performance.now();
  const dashboard = openClient(world, ['sandmux', '--popup']);
  await dashboard.shown('quit');
  const took = performance.now() - began;
  dashboard.type('q');
  await delay(1000);
  return took;
}
