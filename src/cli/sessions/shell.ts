import { EventEmitter } from 'node:events';
import { isatty } from 'node:tty';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { newSessionId, runDirOf } from '../../base/paths.ts';
import { shellArgv } from '../../pipeline/shell.ts';
import { connect } from '../../records/control.ts';
import { findSession } from '../../records/list.ts';
import type { Session } from '../../records/session.ts';
import { claimRunDir, releaseRunDir } from '../../runtimes/run-dirs.ts';
import type { HostCommand } from '../../runtimes/runtime.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { whileAwake } from '../../sessions/hibernation.ts';
import { readLaunchSummary } from '../../sessions/launch-summary.ts';
import type { Events } from '../../supervisor/core/feature.ts';
import { createOutputFilter } from '../../supervisor/terminal/filter/feature.ts';
import { attachToPipes } from '../../supervisor/terminal/pipes.ts';
import { Relay } from '../../supervisor/terminal/relay.ts';

/** Runs a shell, or the given command, in a running session's sandbox, and returns its exit code. */
export async function shell(
  name: string,
  argv: string[],
  env: Env,
  events = new EventEmitter<Events>(),
): Promise<number> {
  const found = findSession(env, name);
  if (found.site) {
    const { shellAt } = await import('../../sessions/sites/terminal.ts');
    return shellAt(found, argv, env, (keys) => events.emit('input', keys));
  }
  const terminal = isatty(0) && isatty(1);
  return whileAwake(found, env, async (session) => {
    const connection = await connect(session);
    try {
      const command = await connection.request(
        'enter',
        argv.length > 0 ? argv : shellArgv(session.runtime, env),
        terminal,
      );
      return await (terminal ? onTerminal(command, session, env, events) : onPipes(command, env));
    } finally {
      connection.close();
    }
  });
}

/** For a window that closes with its shell. One that fails before a key is pressed is an error, so that its words stay. */
export async function shellInWindow(name: string, env: Env): Promise<void> {
  let used = false;
  const code = await shell(
    name,
    [],
    env,
    new EventEmitter<Events>().once('input', () => (used = true)),
  );
  if (code !== 0 && !used)
    throw new SandmuxError(`the shell ended with status ${code}`, '`sandmux doctor` may say why.');
}

async function onTerminal(
  command: HostCommand,
  session: Session,
  env: Env,
  events: EventEmitter<Events>,
): Promise<number> {
  const relay = new Relay(events);
  const clipboard = readLaunchSummary(session, env)?.clipboard ?? false;
  if (isSandboxed(session)) relay.filter(createOutputFilter({ clipboard }));
  try {
    return await relay.attach(command).exited;
  } finally {
    relay.close();
  }
}

async function onPipes(command: HostCommand, env: Env): Promise<number> {
  const runDir = runDirOf(env, newSessionId());
  claimRunDir(env, { runDir, runtime: 'host' });
  try {
    return await attachToPipes(command, runDir).exited;
  } finally {
    releaseRunDir(runDir);
  }
}
