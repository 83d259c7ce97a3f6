// The main process of a container. Its stdin and stdout are the tunnel to the supervisor, and it ends with them.
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pickEnv } from '../base/env.ts';
import { signalIfThere } from '../base/process-tree.ts';
import { readCgroupLimits } from './container/cgroup.ts';
import { startPiped } from './container/piped-command.ts';
import { bridgePort, dialPort } from './container/ports.ts';
import {
  type Failure,
  GUEST_DIR,
  GUEST_TITLE,
  type Launch,
  PLAIN_RUN_VARIABLES,
  type Report,
  type Request,
} from './container/protocol.ts';
import { awaitStartScript, writeEnterScript } from './container/scripts.ts';
import { Tunnel } from './tunnel/tunnel.ts';

// An agent's `pkill node` must not end its own session, nor SIGUSR1 open Node's debugger.
process.title = GUEST_TITLE;
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1']) process.on(signal, () => undefined);

const tunnel = new Tunnel<Request, Report>('guest', process.stdin, process.stdout);
let commandPid: number | undefined;

tunnel.on('close', () => process.exit(0));
tunnel.on('channel', (port, channel) => void dialPort(Number(port), channel));
tunnel.on('message', (request) => {
  if (request.type === 'start') {
    start(request).catch((error: Error) => tunnel.send({ type: 'failed', reason: 'other', detail: error.message }));
  } else if (commandPid) signalIfThere(commandPid, request.signal);
});

async function start(given: Launch): Promise<void> {
  const unwanted = [PLAIN_RUN_VARIABLES, ...(process.env[PLAIN_RUN_VARIABLES]?.split(',') ?? [])];
  const imageEnv = pickEnv(process.env, (name) => !unwanted.includes(name));
  const env = { PATH: [process.env.PATH ?? '/usr/bin:/bin', ...given.extraPath].join(':'), ...given.env };
  const launch = { ...given, env: { ...imageEnv, ...env } };
  const failure = findFailure(launch);
  if (failure) return tunnel.send(failure);
  await Promise.all(launch.bridgedPorts.map((port) => bridgePort(port, () => tunnel.open(port))));
  writeEnterScript(env, unwanted);
  const started = launch.terminal ? awaitStartScript(launch.argv) : undefined;
  tunnel.send({ type: 'ready', cgroup: readCgroupLimits() });
  const piped = started ? undefined : await startPiped(launch, (stream) => tunnel.open(stream));
  commandPid = piped?.pid ?? (await started);
  tunnel.send({ type: 'started' });
  if (piped) tunnel.send({ type: 'exited', code: await piped.exited });
}

function findFailure({ argv: [command = ''], env, dir, terminal }: Launch): Failure | undefined {
  const { uid, gid } = statSync(GUEST_DIR);
  if (uid === 0 && process.getuid?.() !== 0) return { type: 'failed', reason: 'owner', owner: { uid, gid } };
  if (terminal && !existsSync('/bin/sh')) return { type: 'failed', reason: 'no-shell' };
  const folders = command.includes('/') ? [''] : (env.PATH ?? '/usr/bin:/bin').split(':');
  const found = folders.some((folder) => isProgram(resolve(dir, folder, command)));
  return found ? undefined : { type: 'failed', reason: 'not-found' };
}

function isProgram(file: string): boolean {
  return existsSync(file) && statSync(file).isFile() && (statSync(file).mode & 0o111) !== 0;
}
