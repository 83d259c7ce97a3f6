// Runs inside a sandbox for `profile test`. It does the task in its argument, and prints any result as JSON.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { getSystemErrorName } from 'node:util';
import { errorCode } from '../base/errors.ts';
import { spawn } from '../base/spawn.ts';
import type { Attempt, AttemptResults, ProbeTask } from './probe-tasks.ts';
import { PROXY_PORT_VARIABLE } from './proxy-names.ts';
import { connectDirectly, tunnel } from './tunnel-through-proxy.ts';

const MEGABYTE = 2 ** 20;
/** How long a watchdog gets to notice, on a busy machine. */
const WAIT_MS = 10_000;

void perform(JSON.parse(process.argv[2] ?? '') as ProbeTask).then((result) =>
  process.stdout.write(JSON.stringify(result ?? null), () => process.exit(0)),
);

async function perform(task: ProbeTask): Promise<unknown> {
  if (task.task === 'attempt') return attemptAll(task.attempts);
  if (task.task === 'send') return send(task.url, task.calls);
  if (task.task === 'spin') return spin();
  if (task.task === 'fill') {
    // Random bytes take their full space on a file system that compresses.
    for (const dir of task.dirs) appendFileSync(`${dir}/filler`, randomBytes(task.megabytesEach * MEGABYTE));
  }
  if (task.task === 'spawn') {
    for (let made = 0; made < task.count; made++) spawn('sleep', ['60'], { stdio: 'ignore' });
  }
  const held = task.task === 'allocate' ? await allocate(task.megabytes) : [];
  await delay(WAIT_MS);
  return held.length;
}

async function attemptAll(attempts: Record<string, Attempt>): Promise<AttemptResults> {
  const results: AttemptResults = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    results[name] = await tryOnce(attempt).then(
      () => null,
      (error: Error) => errorCode(error) ?? error.message,
    );
  }
  return results;
}

async function tryOnce(attempt: Attempt): Promise<unknown> {
  if (attempt.do === 'execute') return execute(Buffer.from(attempt.program, 'base64'));
  if (attempt.do !== 'connect')
    return attempt.do === 'read' ? readFileSync(attempt.path) : appendFileSync(attempt.path, '#');
  const { host, port, by } = attempt;
  const proxyPort = Number(process.env[PROXY_PORT_VARIABLE]);
  const socket = await (by === 'proxy' ? tunnel(proxyPort, host, port) : connectDirectly(host, port));
  // The test's servers greet each connection.
  return once(socket, 'data', { signal: AbortSignal.timeout(WAIT_MS) });
}

async function execute(program: Buffer): Promise<void> {
  const file = `/tmp/${randomUUID()}`;
  // A program that cannot be read leaves no core dump when the kernel ends it.
  writeFileSync(file, program, { mode: 0o100 });
  const [errno, signal] = (await once(spawn(file, [], { stdio: 'ignore' }), 'exit')) as [number, string | null];
  if (signal || errno) throw new Error(signal ?? getSystemErrorName(-errno));
}

async function send(url: string, calls: Record<string, string>): Promise<unknown[]> {
  const { env } = process;
  // An open network reaches the host's loopback through the broker, and says so with an empty list of exceptions.
  const way = env.NO_PROXY === '' && env.HTTP_PROXY ? new URL(env.HTTP_PROXY) : undefined;
  const seen: unknown[] = [env];
  for (const [path, variable] of Object.entries(calls)) {
    const password = way && { 'proxy-authorization': `Basic ${btoa(`${way.username}:${way.password}`)}` };
    const headers = { authorization: `Bearer ${env[variable]}`, ...password };
    const request = get(way?.origin ?? url, { path: way ? url + path : path, headers });
    const [answer] = (await once(request, 'response')) as [IncomingMessage];
    seen.push((await answer.toArray()).join(''));
  }
  return seen;
}

async function allocate(megabytes: number): Promise<Buffer[]> {
  const held = [];
  while (held.length < megabytes) {
    held.push(Buffer.alloc(MEGABYTE, 1));
    await delay(2);
  }
  return held;
}

/** The share of one core that a busy loop gets. */
function spin(): number {
  const [began, before] = [performance.now(), process.cpuUsage()];
  while (performance.now() - began < 1500);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / (performance.now() - began);
}
