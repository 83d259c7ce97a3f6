import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { isAlive } from '../base/process-identity.ts';
import { signalIfThere } from '../base/process-tree.ts';
import { filesDir } from './paths.ts';
import type { SessionState } from './session.ts';

/** What the terminal answers when the holder asks for its status. */
export const HOLDER_REPLY = '\x1b[0n';

/**
 * The first process of a session's pane. It runs the supervisor, and ends with it unless that has left a handover for
 * the next. Then `dd` waits for a key and keeps it. To end that wait without killing `dd`, which may just have read a
 * key, the terminal is asked a question. `$0` is the run folder.
 */
const HOLDER = `export SANDMUX_HOLDER=$$
exec 3>&2 2>/dev/null
ask() { printf '\\033[5n'; }
trap : INT QUIT USR1
while :; do
  (exec "$@" 2>&3 3>&-)
  [ -d "$0/asleep" ] && [ -f "$0/handover.json" ] || exit 0
  trap exit TERM
  PATH=$PATH:/usr/bin:/bin dd if=/dev/tty bs=4096 count=1 >>"$0/asleep/keys" &
  trap ask USR1
  [ -s "$0/asleep/wake" ] && ask
  until wait; do :; done
  trap : USR1
  : >"$0/asleep/wake"
done`;

/** The command for a pane in which this supervisor can hibernate. */
export function underHolder(runDir: string, supervisor: string[]): string[] {
  return ['/bin/sh', '-c', HOLDER, runDir, ...supervisor];
}

/** Whether this process was started by a holder. */
export function isHeld(paneEnv: Env): boolean {
  return paneEnv.SANDMUX_HOLDER === String(process.ppid);
}

/** The part of a run folder that lasts through a hibernation. */
export function sleepDir(runDir: string): string {
  return join(runDir, 'asleep');
}

/** What the holder has read from the terminal. */
export function keysFile(runDir: string): string {
  return join(sleepDir(runDir), 'keys');
}

/** For a holder that is not waiting yet. */
export function leaveWakeUp(runDir: string): void {
  writeFileSync(join(sleepDir(runDir), 'wake'), 'wake');
}

/** Asks a hibernated session to wake. Asking again, or from two processes, wakes it once. */
export function nudgeHolder({ hibernated, supervisor }: SessionState): void {
  if (!hibernated || !supervisor || !isAlive(supervisor)) return;
  try {
    leaveWakeUp(hibernated.runDir);
  } catch {
    // The signal is enough for a holder that waits, and one whose folder is gone then ends.
  }
  signalIfThere(supervisor.pid, 'SIGUSR1');
}

/** Commands write a hibernated session's state under this lock, and the supervisor that wakes it takes over under it. */
export function sleepingStateLock(env: Env, id: string): string {
  return join(filesDir(env, id), 'hibernated');
}
