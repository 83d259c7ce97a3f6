// In a pod: how its servers keep it from leaving. Each holds a connection to the keeper for as long as it lives.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { onJson, sendJson } from '../../base/sockets.ts';
import { dial } from '../link/dial.ts';
import { POD_IS_LEAVING } from './scripts.ts';

const KEEPER_START = { everyMs: 20, patienceMs: 20_000 };

/** An empty one lets the server in. */
export interface Admission {
  isLeaving?: boolean;
  error?: string;
}

class LeavingError extends SandmuxError {
  override readonly exitCode: number = POD_IS_LEAVING;
}

/** The keeper's side. `onCount` gets the number of servers whenever that changes. */
export async function openDoor(
  env: Env,
  admit: () => Promise<Admission>,
  onCount: (count: number) => void,
): Promise<void> {
  let count = 0;
  const server = createServer((socket) => {
    socket.on('error', () => undefined).once('close', () => onCount(--count));
    onCount(++count);
    void admit().then((admission) => sendJson(socket.resume(), admission));
  });
  rmSync(doorOf(env), { force: true });
  await once(server.listen(doorOf(env)), 'listening');
}

/** A server's side. Once it has resolved, the pod stays until this process ends. */
export async function holdPod(env: Env): Promise<void> {
  const socket = await knock(env);
  const { isLeaving, error } = await new Promise<Admission>((resolve) => {
    onJson(socket, resolve);
    socket.on('error', () => undefined).once('close', () => resolve({ isLeaving: true }));
  });
  if (!isLeaving && !error) return;
  socket.destroy();
  throw error ? new SandmuxError(error) : new LeavingError('the pod is leaving');
}

async function knock(env: Env): Promise<Socket> {
  for (
    const deadline = Date.now() + KEEPER_START.patienceMs;
    Date.now() < deadline;
    await delay(KEEPER_START.everyMs)
  ) {
    const socket = await dial(doorOf(env));
    if (socket) return socket;
  }
  throw new SandmuxError("the pod's main process has not started");
}

function doorOf(env: Env): string {
  return join(ensureRuntimeDir(env), 'keeper.sock');
}
