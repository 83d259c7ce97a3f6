import fc from 'fast-check';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { isSupervisor, processes } from '../../../fixtures/faults/aftermath.ts';
import { seeded, tests, until, World } from '../../../fixtures/harness/index.ts';
import { installStandIn } from '../../../fixtures/stand-in/index.ts';
import { signalIfThere } from '../../base/process-tree.ts';
import { listSessions } from '../../records/list.ts';
import { readTicket, ticketIds } from '../../records/tickets.ts';
import { queueOf } from '../prompts.ts';

const test = tests('forty queued tasks');
const TASKS = Array.from({ length: 40 }, (_, index) => String(index + 1));
const PLACES = 5;

/** It holds one of five file locks until the test lets it end. The kernel frees the lock of one that is killed. */
const TASK = `echo $1 >> begun
for place in 1 2 3 4 5 1 2 3 4 5; do
  exec 9> place-$place
  flock -n 9 || continue
  until [ -e end-$1 ]; do sleep 0.1; done
  exit
done
echo $1 >> sixth`;

const isShell = ({ argv }) => argv[0] === '/bin/sh';
const isOfQueue = ({ argv }) => !argv[0].endsWith('tmux') && argv.includes('queue');
/** Every process here was started by the test, which has a process namespace of its own. */
const VICTIMS = {
  runner: (process) => isOfQueue(process) && !isShell(process),
  "runner's shell": (process) => isOfQueue(process) && isShell(process),
  supervisor: isSupervisor,
  holder: (process) => isShell(process) && process.argv.some((arg) => arg.endsWith('/supervisor.js')),
  agent: ({ argv }) => argv[0] === 'node' && argv[1]?.endsWith('/claude'),
  tmux: ({ pid }) => readIfThere(`/proc/${pid}/comm`) === 'tmux: server\n',
};

function readIfThere(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

test('with room for five and random kills, each runs exactly once, and never more than five at a time', async () => {
  const world = new World({ settings: `max_working = ${PLACES}\n`, git: false });
  const standIn = installStandIn(world, 'claude');
  world.write('task.sh', TASK);
  const begun = () => readIfThere(join(world.project, 'begun')).split('\n').slice(0, -1);
  const isEnded = (task) => existsSync(join(world.project, `end-${task}`));
  const atWork = () => {
    const tasks = processes().flatMap(({ argv }) => (argv[1] === 'task.sh' ? argv[2] : []));
    return [...new Set(tasks)].filter((task) => !isEnded(task));
  };
  const killed = [];
  const untilFull = () =>
    until(
      () => `five tasks at work after killing ${killed}: ${listSessions(world.env).sessions.map(summary)}`,
      () => atWork().length >= PLACES || begun().length >= TASKS.length,
    );

  for (const task of TASKS) {
    // Most agents exit, to spare memory. The others give up their place by being idle.
    const prompt = `[[run sh task.sh ${task}]]${Number(task) % 8 ? ' [[exit 0]]' : ''}`;
    await world.ok(['new', '-n', task, '--prompt', prompt, 'claude']);
  }
  await untilFull();
  assert.equal(begun().toSorted(), TASKS.slice(0, PLACES));
  assert.is(listSessions(world.env).sessions.filter(({ state }) => state.queued).length, TASKS.length - PLACES);
  await until('the queued tasks to have no process', () => processes().filter(isSupervisor).length === PLACES);

  /** An agent that dies between Enter and its first step loses that turn, as it would one that is under way. */
  const isAtEnter = (kind) =>
    listSessions(world.env).sessions.some(({ id, name, state }) => {
      if (state.status !== 'working' || begun().includes(name)) return false;
      const prompt = queueOf(world.env, id).first();
      return kind !== 'supervisor' || prompt?.text === undefined || !ticketIds(world.env).includes(id);
    });
  /** The queue gives a task up after five starts. */
  const isWornOut = () => ticketIds(world.env).some((id) => readTicket(world.env, id)?.starts >= 3);
  const kill = async (kind, choice) => {
    const supervisors = processes().filter(isSupervisor);
    for (const { pid } of supervisors) signalIfThere(pid, 'SIGSTOP');
    const isSpared = isWornOut() || (!kind.startsWith('runner') && isAtEnter(kind));
    // The youngest are those that are still starting.
    const found = isSpared ? [] : processes().filter(VICTIMS[kind]).slice(-3);
    const victim = found[choice % found.length];
    if (victim) signalIfThere(victim.pid, 'SIGKILL');
    if (victim && kind === 'tmux') await until('tmux to be gone', () => !processes().some(VICTIMS.tmux));
    for (const { pid } of supervisors) signalIfThere(pid, 'SIGCONT');
    if (victim) killed.push(kind);
    return victim !== undefined;
  };

  const round = fc.record({ ends: fc.integer({ min: 1, max: 3 }), afterMs: fc.nat(900), choice: fc.nat(2) });
  const kinds = fc.shuffledSubarray(Object.keys(VICTIMS), { minLength: 6 });
  const order = fc.sample(kinds, seeded(8)).flat();
  for (const [index, { ends, afterMs, choice }] of fc.sample(fc.noBias(round), seeded(order.length)).entries()) {
    if (begun().length >= TASKS.length) break;
    const kind = order[index];
    // Each kill of tmux cuts five turns short, which would leave few tasks for the other kills.
    if (kind === 'tmux' && killed.includes(kind)) continue;
    for (const task of atWork().slice(0, ends)) world.write(`end-${task}`, '');
    await delay(afterMs);
    await until(`a ${kind} to kill`, async () => (await kill(kind, choice)) || ticketIds(world.env).length === 0);
    if (kind === 'tmux') {
      await until('the sessions to end with tmux', () => atWork().length === 0 || processes().some(VICTIMS.tmux));
      // The one case in which the queue needs a command to go on.
      await world.ok(['list']);
    }
    await untilFull();
  }
  for (const task of TASKS) world.write(`end-${task}`, '');
  await until('the queue to end', () => !processes().some(isOfQueue) && begun().length >= TASKS.length);

  assert.equal(begun().toSorted(), TASKS.toSorted());
  assert.is(standIn.prompts().length, TASKS.length);
  assert.is(readIfThere(join(world.project, 'sixth')), '');
  assert.equal([...new Set(killed)].sort(), Object.keys(VICTIMS).sort());
  assert.equal(ticketIds(world.env), []);
  assert.not.ok(readdirSync(join(world.stateDir, 'sessions')).some((file) => file.endsWith('.damaged')));
});

function summary({ name, state }) {
  return [name, state.queued ? 'queued' : state.status, state.error].join(' ');
}

test.run();
