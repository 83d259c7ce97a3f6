import { ENGINE_KINDS, engineWorld, runtimeOf } from '../../fixtures/engines/index.ts';
import { World } from '../../fixtures/harness/index.ts';
import { output, underSrt } from './peers.ts';
import { byTurns, type Row, time } from './row.ts';

export async function measureStart(): Promise<Row[]> {
  const world = new World();
  const samples = await compare(world, 21, ['sandmux', 'run', 'true'], underSrt(world, 'true'));
  return [{ measure: '`run true`, `restricted`, bubblewrap', peer: '`srt`', unit: 'ms', ...samples, timesLess: 3 }];
}

export async function measureContainerStart(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const kind of ENGINE_KINDS) {
    const world = await engineWorld(kind);
    const engine = runtimeOf(kind);
    const { image } = await world.json<{ image: string }>(['plan', '--json', '--runtime', engine, 'true']);
    const ours = ['sandmux', 'run', '--runtime', engine, 'true'];
    const samples = await compare(world, 21, ours, [engine, 'run', '--rm', '--network', 'none', image, 'true']);
    rows.push({
      measure: `\`run true\`, \`restricted\`, ${kind}`,
      peer: 'its `run --rm`',
      unit: 'ms',
      ...samples,
      atMost: 1.5,
    });
  }
  return rows;
}

function compare(world: World, rounds: number, ours: string[], peers: string[]): ReturnType<typeof byTurns> {
  return byTurns(rounds, {
    ours: () => time(() => output(world, ours)),
    peers: () => time(() => output(world, peers)),
  });
}
