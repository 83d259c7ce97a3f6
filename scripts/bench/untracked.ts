import { World } from '../../fixtures/harness/index.ts';
import { storedBytes } from '../../fixtures/review.ts';
import { byTurns, type Row, time } from './row.ts';

const MB = 1024 * 1024;
const SESSIONS = 10;
/** 400 MB that do not compress: 30 files of 10 MB, and 1,000 of 100 KB. */
const DATA = `mkdir data; head -c 300M /dev/urandom | split -b 10M - data/large-
  head -c 100M /dev/urandom | split -a 3 -b 104858 - data/small-`;

export async function measureUntracked(): Promise<Row[]> {
  const [loaded, clean] = [new World(), new World()];
  await loaded.sh(DATA);
  let count = 0;
  const start = async (world: World): Promise<number> => {
    const name = `s${count++}`;
    const took = await time(() => world.ok(['new', '-n', name, 'cat']));
    // This waits for all that the supervisor does after the start, which would otherwise slow the next one.
    const checkpoints = await world.json<unknown[]>(['undo', name, '--list', '--json']);
    if (checkpoints.length !== 1) throw new Error(`${name} has ${checkpoints.length} checkpoints`);
    return took;
  };
  await start(clean);
  const first = await start(loaded);
  const one = (await storedBytes(loaded)) / MB;
  if (one < 400) throw new Error(`The first checkpoint holds only ${one} MB`);
  // The round that is not counted makes a session too.
  const samples = await byTurns(SESSIONS - 2, { ours: () => start(loaded), peers: () => start(clean) });
  const all = (await storedBytes(loaded)) / MB;
  await expectWhole(loaded);
  return [
    {
      measure: "a later session's start with 400 MB of untracked files",
      peer: 'a clean project',
      unit: 'ms',
      ...samples,
      atMost: 1.5,
      remark: `the first took ${first.toFixed(0)} ms`,
    },
    {
      measure: 'the checkpoints of ten such sessions',
      peer: 'of one',
      unit: 'MB',
      ours: [all],
      peers: [one],
      atMost: 1.5,
    },
  ];
}

/** The last session must be able to bring all the files back by itself. */
async function expectWhole(world: World): Promise<void> {
  const names = (await world.json<{ name: string }[]>(['list', '--json'])).map(({ name }) => name);
  const checksum = (): Promise<string> => world.sh('cat data/* | cksum');
  const before = await checksum();
  await world.ok(['rm', ...names.slice(0, -1)]);
  await world.sh('rm -r data');
  await world.ok(['undo', ...names.slice(-1), '--to', '1', '--yes']);
  if (names.length !== SESSIONS || (await checksum()) !== before) throw new Error('The files did not come back');
}
