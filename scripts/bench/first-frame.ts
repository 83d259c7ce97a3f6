import { readFileSync } from 'node:fs';
import { spawn } from 'node-pty';
import { World } from '../../fixtures/harness/index.ts';
import { sampleSession } from '../../fixtures/sample-session.ts';
import { writeRecord, writeState } from '../../src/records/write.ts';

export interface FrameSample {
  wallMs: number;
  /** The main thread's, which a busy machine changes less. */
  cpuMs: number;
}

/** Times the dashboard from its start to its hint bar, with one ended session and with many, by turns. */
export async function measureFirstFrame({ sessions = 200, rounds = 9 } = {}): Promise<{
  one: FrameSample[];
  many: FrameSample[];
}> {
  const worlds = { one: worldWith(1), many: worldWith(sessions) };
  const samples = { one: [] as FrameSample[], many: [] as FrameSample[] };
  for (let round = 0; round < rounds; round++) {
    for (const kind of ['one', 'many'] as const) samples[kind].push(await firstFrame(worlds[kind]));
  }
  return samples;
}

function worldWith(count: number): World {
  const world = new World({ git: false });
  for (let index = 0; index < count; index++) {
    const { state, running, ...record } = sampleSession(`s${index}`, { status: 'stopped' }, { project: `/p${index % 9}` });
    writeRecord(world.env, record);
    writeState(world.env, record.id, state, { durable: false });
  }
  return world;
}

function firstFrame({ env, project }: World): Promise<FrameSample> {
  const began = performance.now();
  const terminal = spawn('sandmux', ['--popup'], { env, cwd: project, cols: 200, rows: 50 });
  let output = '';
  let sample: FrameSample | undefined;
  terminal.onData((data) => {
    output += data;
    if (sample || !output.includes('quit')) return;
    const cpuMs = parseInt(readFileSync(`/proc/${terminal.pid}/schedstat`, 'utf8')) / 1e6;
    sample = { wallMs: performance.now() - began, cpuMs };
    terminal.write('q');
  });
  return new Promise((resolve, reject) => {
    terminal.onExit(() => (sample ? resolve(sample) : reject(new Error(`The dashboard drew no frame:\n${output}`))));
  });
}
