import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { number, object, string } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { withLock } from '../base/lock.ts';
import { NODE } from '../base/node-command.ts';
import { distFile } from '../base/paths.ts';
import { identify, isAlive } from '../base/process-identity.ts';
import { StoredFormat } from '../base/stored.ts';
import { openWindow } from '../tmux/windows.ts';
import { readSession } from './read.ts';
import { queueDir, readTicket, ticketIds } from './tickets.ts';

// Queued sessions are started by the runner, a program in a window of its own that ends with the last ticket. It owns
// nothing, so whoever finds it missing opens another: any command, `wait`, and each supervisor.

/** The first process of the runner's pane. It gives the runner its own id, and starts it again after a signal. */
const KEEPER = 'while "$@" $$; [ $? -gt 128 ]; do sleep 1; done';

const keeperFormat = new StoredFormat(() => object({ pid: number(), started: string() }));

/** Opens the runner's window, if there is none and a ticket needs it. */
export async function reviveQueue(env: Env): Promise<void> {
  if (hasRunner(env) || !ticketIds(env).some((id) => needsRunner(env, id))) return;
  await withLock(keeperFile(env), async () => {
    if (hasRunner(env)) return;
    // What the runner needs to find the tickets. They tell it the rest.
    const place = ['/usr/bin/env', `XDG_RUNTIME_DIR=${env.XDG_RUNTIME_DIR ?? ''}`, `TMPDIR=${tmpdir()}`];
    const runner = [...place, ...NODE, distFile('window.js'), 'queue'];
    const { pid } = await openWindow(env, 'queue', ['/bin/sh', '-c', KEEPER, 'queue', ...runner]);
    keeperFormat.write(keeperFile(env), identify(pid));
  });
}

/** Returns whether the calling runner may end. One of it and a command that writes a ticket just then sees the other. */
export function retireRunner(env: Env, ownKeeper: number): Promise<boolean> {
  return withLock(keeperFile(env), () => {
    const keeper = keeperFormat.read(keeperFile(env));
    if (keeper && keeper.pid !== ownKeeper && isAlive(keeper)) return true;
    if (ticketIds(env).length > 0) return false;
    rmSync(keeperFile(env), { force: true });
    if (ticketIds(env).length === 0) return true;
    keeperFormat.write(keeperFile(env), identify(ownKeeper));
    return false;
  });
}

function hasRunner(env: Env): boolean {
  const keeper = keeperFormat.read(keeperFile(env));
  return keeper !== undefined && isAlive(keeper);
}

/** It also clears away the ticket of a session that has ended. */
function needsRunner(env: Env, id: string): boolean {
  const ticket = readTicket(env, id);
  const session = ticket && readSession(ticket.env, id);
  return ticket !== undefined && (!session?.running || session.state.queued === true);
}

function keeperFile(env: Env): string {
  return join(queueDir(env), 'runner.json');
}
