import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pickEnv } from '../../base/env.ts';
import { signalIfThere } from '../../base/process-tree.ts';
import { readCgroupLimits } from './cgroup.ts';
import { startPiped } from './piped-command.ts';
import { bridgePort, dialPort } from './ports.ts';
import {
  type Failure,
  GUEST_DIR,
  GUEST_TITLE,
  type Launch,
  PLAIN_RUN_VARIABLES,
  type Report,
  type Request,
} from './protocol.ts';
import { awaitStartScript, writeEnterScript } from './scripts.ts';
import { Tunnel } from '../tunnel/tunnel.ts';

/** Makes this process the guest of the supervisor at the other end of these streams. It ends with them. */
export function serveSupervisor(input: Readable, output: Writable): void {
  // An agent's `pkill node` must not end its own session, nor SIGUSR1 open Node's debugger.
  process.title = GUEST_TITLE;
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1']) process.on(signal, () => undefined);

  const tunnel = new Tunnel<Request, Report>('guest', input, output);
  let commandPid: number | undefined;

  tunnel.on('close', () => process.exit(0));
  tunnel.on('channel', (port, channel) => void dialPort(Number(port), channel));
  tunnel.on('message', (request) => {
    if (request.type === 'start') {
      start(request, tunnel, (pid) => (commandPid = pid)).catch((error: Error) =>
        tunnel.send({ type: 'failed', reason: 'other', detail: error.message }),
      );
    } else if (commandPid) signalIfThere(commandPid, request.signal);
  });
}

async function start(given: Launch, tunnel: Tunnel<Request, Report>, onPid: (pid: number) => void): Promise<void> {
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
  const piped = started ? undefined : await startPiped(launch, (stream) => tunnel.open(stream), endAllOthers);
  onPid(piped?.pid ?? (await started) ?? 0);
  tunnel.send({ type: 'started' });
  if (piped) tunnel.send({ type: 'exited', code: await piped.exited });
}

/** What the command left running could hold its output open for ever. */
export function endAllOthers(): void {
  signalIfThere(-1, 'SIGKILL');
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
