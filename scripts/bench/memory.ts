import { execa } from 'execa';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { until, World } from '../../fixtures/harness/index.ts';
import { signalIfThere } from '../../src/base/process-tree.ts';
import { underSrt } from './peers.ts';
import { allPids, expectRunning, pssMb } from './processes.ts';
import { byTurns, type Row } from './row.ts';

const SESSIONS = 20;
/** Long enough for V8 to notice that a process is idle, on both sides. */
const REST_MS = 15_000;
const IDLE = 'echo ready; exec sleep 86400';

export async function measureMemory(): Promise<Row[]> {
  const world = new World();
  const samples = await byTurns(2, {
    ours: () =>
      perSession(
        () => world.ok(['new', 'sh', '-c', IDLE]),
        () => world.ok(['stop', '--all']),
      ),
    peers: () =>
      perSession(() => {
        const [file = '', ...args] = underSrt(world, IDLE);
        return once(execa(file, args, { ...world.spawnOptions(), reject: false }).stdout, 'data');
      }),
  });
  return [
    { measure: `memory (PSS) per idle session, at ${SESSIONS}`, peer: '`srt`', unit: 'MB', ...samples, atMost: 1 },
  ];
}

/** Counts every process that the sessions brought, the tmux server too. */
async function perSession(start: () => Promise<unknown>, stop?: () => Promise<unknown>): Promise<number> {
  const before = allPids();
  const started = (): number[] => allPids().filter((pid) => !before.includes(pid));
  for (let count = 0; count < SESSIONS; count++) await start();
  await delay(REST_MS);
  const total = started().reduce((sum, pid) => sum + pssMb(pid), 0);
  expectRunning(SESSIONS, ([program]) => program === 'sleep');
  await stop?.();
  for (const pid of started()) signalIfThere(pid, 'SIGKILL');
  await until('the sessions to be gone', () => started().length === 0);
  return total / SESSIONS;
}
