import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { World } from '../../fixtures/harness/index.ts';
import { listCheckpoints, takeCheckpoint } from '../../src/git/checkpoints/checkpoints.ts';
import { openStore } from '../../src/git/checkpoints/store.ts';
import { findProject } from '../../src/git/core/project.ts';

export interface CheckpointSamples {
  /** In milliseconds, one of each for every round. */
  checkpoint: number[];
  gitStatus: number[];
  /** The longest that the event loop, which relays a session's keys, was held up during each checkpoint. */
  longestPause: number[];
  /** The checkpoint at a session's start, which looks at every file once. */
  first: number;
}

const FILES_PER_FOLDER = 100;

/** Times a checkpoint and a `git status` after the same small edit, taking turns at going first. */
export async function measureCheckpoint({ files = 50_000, rounds = 15 } = {}): Promise<CheckpointSamples> {
  const world = new World();
  await fillRepository(world, files);
  const { repository } = findProject(world.project);
  if (!repository) throw new Error(`${world.project} is not a repository`);
  const store = await openStore({ id: 'bench', dir: world.project }, repository, world.env);
  const first = await time(() => takeCheckpoint(store, 'start'));
  const samples: CheckpointSamples = { checkpoint: [], gitStatus: [], longestPause: [], first };

  const checkpoint = async (): Promise<void> => {
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    samples.checkpoint.push(await time(() => takeCheckpoint(store, 'turn')));
    delays.disable();
    samples.longestPause.push(delays.max / 1e6);
  };
  const status = async (): Promise<void> => {
    samples.gitStatus.push(await time(() => world.exec(['git', 'status', '--porcelain'])));
  };
  for (let round = 0; round < rounds; round++) {
    world.write('folder-0/file-0.txt', `edit ${round}\n`);
    for (const side of round % 2 === 0 ? [checkpoint, status] : [status, checkpoint]) await side();
  }
  if (listCheckpoints(store).length !== rounds + 1) throw new Error('An edit made no checkpoint');
  return samples;
}

async function fillRepository(world: World, files: number): Promise<void> {
  for (let index = 0; index < files; index++) {
    const folder = join(world.project, `folder-${Math.floor(index / FILES_PER_FOLDER)}`);
    if (index % FILES_PER_FOLDER === 0) mkdirSync(folder);
    writeFileSync(join(folder, `file-${index}.txt`), `file ${index}\n`);
  }
  // The threshold sends the files straight into a pack, as they would be in a clone.
  await world.sh('git -c core.bigFileThreshold=1 add -A && git -c gc.auto=0 commit -qm Files && git status');
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
