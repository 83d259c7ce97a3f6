import { execa } from 'execa';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { addClusterSite, type ClusterSite } from '../../fixtures/cluster/index.ts';
import { processes } from '../../fixtures/faults/aftermath.ts';
import { scratch, until, World } from '../../fixtures/harness/index.ts';
import { FAKE_KEYS } from '../../fixtures/model-server/index.ts';
import { untilIdle } from '../../fixtures/sites/steps.ts';
import type { SessionJson } from '../../src/records/session.ts';
import { openClient } from './client.ts';
import { pssMb, readProc, totalCpuMs } from './processes.ts';
import type { Row } from './row.ts';

const [FEW, MANY] = [2, 30];
const STARTED_AT_ONCE = 3;
/** As long as a pod may hold its measurements back. */
const IDLE_MS = 30_000;
const TURNS = 2;

type IdleCost = 'processes' | 'started' | 'cpuMs' | 'idleRequests' | 'idleBytes' | 'laptopMb' | 'podMb' | 'jobKb';
type Costs = Record<IdleCost | 'turnRequests' | 'turnWrites' | 'turnKb', number>;

/** What stand-in sessions on two nodes cost the laptop, the API server and the nodes, with the dashboard open. */
export async function measureFleet(): Promise<Row[]> {
  const env = { ANTHROPIC_API_KEY: FAKE_KEYS.ANTHROPIC_API_KEY };
  const world = new World({ env, settings: '[sandbox]\nhibernate_after = "none"\n' });
  const site = await addClusterSite(world, { nodes: 2, volumes: MANY });
  await openClient(world, ['sandmux']).shown('quit');
  await startSessions(world, site, 0, FEW);
  const few = await measureCosts(world, site, FEW);
  await startSessions(world, site, FEW, MANY);
  const many = await measureCosts(world, site, MANY);
  const nodes = new Set((await site.get<{ spec: { nodeName: string } }>('pods')).map(({ spec }) => spec.nodeName));
  if (nodes.size !== 2) throw new Error(`The pods ran on ${nodes.size} nodes`);

  const row = (measure: string, unit: string, key: keyof Costs, remark?: string): Row => ({
    ...{ measure: `${measure}, at ${MANY} sessions`, peer: `the same at ${FEW}` },
    ...{ unit, ours: [many[key]], peers: [few[key]], remark },
  });
  const idle = `${many.started} processes started, ${many.cpuMs} ms of CPU, ${many.idleRequests} API requests and ${many.idleBytes} bytes in ${IDLE_MS / 1000} idle seconds`;
  return [
    { ...row("the laptop's processes", 'processes', 'processes', idle), atMost: 1, missed: many.started > 0 },
    row("the laptop's memory (PSS)", 'MB', 'laptopMb'),
    row('API requests for a turn', 'requests', 'turnRequests', `${many.turnWrites} of them writes by the pod`),
    row('bytes between laptop and API server for a turn', 'kB', 'turnKb'),
    row("a pod's memory (PSS) without its agent", 'MB', 'podMb', `its Job is ${many.jobKb} kB of JSON`),
  ];
}

async function startSessions(world: World, site: ClusterSite, from: number, to: number): Promise<void> {
  let next = from;
  const startSome = async (): Promise<void> => {
    while (next < to) await world.ok(['new', '--on', site.name, '-n', `s${next++}`, 'claude']);
  };
  await Promise.all(Array.from({ length: STARTED_AT_ONCE }, startSome));
  const isIdle = ({ status, hibernated }: SessionJson): boolean => status === 'idle' && !hibernated;
  await until(
    () => world.ok(['list']),
    async () => (await world.json<SessionJson[]>(['list', '--json'])).filter(isIdle).length === to,
  );
}

async function measureCosts(world: World, site: ClusterSite, sessions: number): Promise<Costs> {
  const traffic = (): [number, number] => [site.cluster.requests().length, site.link.counts.up + site.link.counts.down];
  const isExec = ({ argv }: { argv: string[] }): boolean => /kubectl$/.test(argv[0] ?? '') && argv.includes('exec');
  // The one that feeds the preview stays.
  await until('the connections to the pods to close', () => processes().filter(isExec).length <= 1);

  const laptop = pidsWhose('environ', `\0HOME=${world.home}\0`);
  const [[requests, bytes], cpuMs] = [traffic(), totalCpuMs(laptop)];
  const started = await countStarts(laptop);
  const idle = { started, cpuMs: totalCpuMs(laptop) - cpuMs };
  const [idleRequests, idleBytes] = traffic();
  const agents = pidsWhose('cmdline', '/bin/claude\0').filter((pid) => readProc(pid, 'cgroup').includes('kubepods'));
  if (agents.length !== sessions) throw new Error(`${agents.length} agents were running, and not ${sessions}`);
  const memory = {
    laptopMb: totalMb(laptop),
    podMb: (totalMb(pidsWhose('cgroup', 'kubepods')) - totalMb(agents)) / sessions,
  };

  for (let count = 0; count < TURNS; count++) {
    await world.ok(['send', `s${count}`, '[[work 2000]] [[run echo more >> README.md]]']);
    await untilIdle(world, `s${count}`);
  }
  // A pod reports a moment after its state has changed.
  await delay(3000);
  const asked = site.cluster.requests().slice(idleRequests);
  return {
    ...{ ...idle, ...memory, processes: laptop.length },
    ...{ idleRequests: idleRequests - requests, idleBytes: idleBytes - bytes },
    turnRequests: asked.length / TURNS,
    turnWrites: asked.filter(({ verb }) => verb === 'patch').length / TURNS,
    turnKb: (traffic()[1] - idleBytes) / TURNS / 1000,
    jobKb: Math.round(JSON.stringify(await site.get('jobs')).length / sessions / 1000),
  };
}

const totalMb = (pids: number[]): number => pids.reduce((sum, pid) => sum + pssMb(pid), 0);

function pidsWhose(file: string, text: string): number[] {
  return processes().flatMap(({ pid }) => (`\0${readProc(pid, file)}`.includes(text) ? [pid] : []));
}

/** The cluster shares this process namespace, so its last process id says nothing about the laptop. */
async function countStarts(pids: number[]): Promise<number> {
  const log = join(scratch, 'starts');
  const args = ['-f', '-e', 'trace=execve', '-o', log, ...pids.flatMap((pid) => ['-p', `${pid}`])];
  const { timedOut, stderr } = await execa('strace', args, { timeout: IDLE_MS, reject: false });
  if (!timedOut) throw new Error(`strace ended early:\n${stderr}`);
  return readFileSync(log, 'utf8').match(/execve\(/g)?.length ?? 0;
}
