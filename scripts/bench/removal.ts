import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { World } from '../../fixtures/harness/index.ts';
import { addStoppedSessions } from '../../fixtures/many-sessions.ts';
import { byTurns, type Row, time } from './row.ts';

export async function measureRemoval(): Promise<Row[]> {
  const world = new World();
  const remove = async (count: number): Promise<number> => {
    const names = await addStoppedSessions(world, count);
    const took = await time(() => world.ok(['rm', ...names]));
    const left = [join(world.stateDir, 'sessions'), join(world.dataDir, 'checkpoints')].flatMap((dir) =>
      readdirSync(dir),
    );
    if (left.length > 0) throw new Error(`rm has left ${left.length} files`);
    return took;
  };
  const samples = await byTurns(5, { ours: () => remove(250), peers: () => remove(25) });
  return [{ measure: '`rm` of 250 stopped sessions', peer: 'of 25', unit: 'ms', ...samples, atMost: 10 }];
}
