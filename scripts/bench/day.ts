import { setTimeout as delay } from 'node:timers/promises';
import { World } from '../../fixtures/harness/index.ts';
import { installStandIn } from '../../fixtures/stand-in/index.ts';
import type { SessionJson } from '../../src/records/session.ts';
import { type Client, openClient } from './client.ts';
import { pollPanes } from './peers.ts';
import { lastPid, totalCpuMs } from './processes.ts';
import { byTurns, quantile, type Row } from './row.ts';

const SESSIONS = 50;
const IDLE_MS = 10_000;
const QUESTIONS = 20;
const PEER = 'polling (a model)';

/** The dashboard with fifty sessions. The polling model reads the same fifty panes, while it has its turn. */
export async function measureDay(): Promise<Row[]> {
  const world = new World({ env: { ANTHROPIC_API_KEY: 'sk-ant-api03-fake-key-for-the-benchmark' } });
  installStandIn(world, 'claude');
  const windows: string[] = [];
  for (let index = 0; index < SESSIONS; index++) {
    windows.push((await world.json<SessionJson>(['new', '--json', '-n', `s${index}`, 'claude'])).window ?? '');
  }
  const dashboard = openClient(world, ['sandmux']);
  await dashboard.shown('quit');
  await delay(IDLE_MS);
  return [await idleCpu(world, windows), await questionDelay(world, windows, dashboard)];
}

async function idleCpu(world: World, windows: string[]): Promise<Row> {
  const perSecond = async (): Promise<number> => {
    const before = totalCpuMs();
    await delay(IDLE_MS);
    return (totalCpuMs() - before) / (IDLE_MS / 1000);
  };
  let started = 0;
  const samples = await byTurns(3, {
    async ours() {
      await delay(1000);
      const before = lastPid();
      const cpu = await perSecond();
      started += lastPid() - before;
      return cpu;
    },
    peers: () => perSecond().finally(pollPanes(world, windows, () => undefined)),
  });
  const idle = (await world.json<SessionJson[]>(['list', '--json'])).filter(({ status }) => status === 'idle');
  if (idle.length !== SESSIONS) throw new Error(`Only ${idle.length} of ${SESSIONS} sessions were idle`);
  const measure = `CPU with the dashboard and ${SESSIONS} idle sessions`;
  return {
    measure,
    peer: PEER,
    unit: 'ms/s',
    ...samples,
    atMost: 0.1,
    remark: `${started} processes started`,
    missed: started > 0,
  };
}

async function questionDelay(world: World, windows: string[], dashboard: Client): Promise<Row> {
  let asked = 0;
  const p95 = async (noticed: (question: string) => Promise<void>): Promise<number> => {
    const delays = [];
    for (let count = 0; count < QUESTIONS; count++) {
      const index = ++asked % SESSIONS;
      // The stand-in notes the time just before it asks, after a pause that differs from one question to the next.
      const pause = 0.6 + ((asked * 137) % 500) / 1000;
      await world.ok(['send', `s${index}`, `[[run sleep ${pause}; date +%s%3N > asked]] [[ask Go on?]]`]);
      await noticed('1. Yes');
      delays.push(Date.now() - Number(world.read('asked')));
      await world.tmux('send-keys', '-t', windows[index] ?? '', '1');
      await world.ok(['wait', `s${index}`, '--for', 'idle']);
    }
    return quantile(delays, 0.95);
  };
  const samples = await byTurns(2, {
    ours: () => p95(() => dashboard.shown('waiting')),
    peers() {
      let onScreen = (_text: string): void => undefined;
      const seen = (question: string): Promise<void> =>
        new Promise((resolve) => (onScreen = (text) => (text.includes(question) ? resolve() : undefined)));
      return p95(seen).finally(pollPanes(world, windows, (text) => onScreen(text)));
    },
  });
  return {
    measure: `from a question to the dashboard, p95, at ${SESSIONS} sessions`,
    peer: PEER,
    unit: 'ms',
    ...samples,
    timesLess: 4,
  };
}
