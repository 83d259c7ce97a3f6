import { closeSync, constants, fstatSync, openSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as os } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { SandmuxError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import { spawn, spawnSync } from '../../base/spawn.ts';
import type { Attached, HostCommand } from '../../runtimes/runtime.ts';
import { strayDescriptors } from './descriptors.ts';

/** Where a command's output goes in place of this process's own, and what it reads. */
export interface Capture {
  stdout(data: Buffer): void;
  stderr(data: Buffer): void;
  input?: string | Buffer;
}

interface Outlet {
  stdio: number | 'inherit';
  done: Promise<unknown>;
}

/**
 * Runs a command on this process's stdin, stdout and stderr, kept apart, in a session of its own. A pipe is handed on
 * as it is. A terminal or a file is relayed, since a sandbox could type into the one and reopen the other.
 */
export function attachToPipes(command: HostCommand, runDir: string, capture?: Capture): Attached {
  const { file, args, env, cwd } = command;
  const outlets = ([1, 2] as const).map((fd): Outlet => {
    if (capture)
      return relayedOutlet(join(runDir, `out${fd}`), (pipe) =>
        pipe.on('data', fd === 1 ? capture.stdout : capture.stderr),
      );
    if (isSafeToShare(fd)) return { stdio: 'inherit', done: Promise.resolve() };
    return relayedOutlet(join(runDir, `out${fd}`), (pipe) => forward(pipe, fd === 1 ? process.stdout : process.stderr));
  });
  const stdin = !capture && isSafeToShare(0) ? 'inherit' : 'pipe';
  const passed: (number | 'inherit' | 'pipe' | 'ignore')[] = [stdin, ...outlets.map(({ stdio }) => stdio)];
  // They are replaced in the child. Closing them here would release a lock that the caller took with `flock`.
  const nothing = openSync('/dev/null', 'r+');
  for (const fd of strayDescriptors(command)) passed[fd] = nothing;
  const child = spawn(file, args, { env, cwd, detached: true, stdio: Array.from(passed, (each) => each ?? 'ignore') });
  closeSync(nothing);
  for (const { stdio } of outlets) if (stdio !== 'inherit') closeSync(stdio);
  child.stdin?.on('error', () => undefined);
  if (capture) child.stdin?.end(capture.input);
  else if (child.stdin) process.stdin.pipe(child.stdin);

  const exited = new Promise<number>((resolve) => {
    child.once('error', () => resolve(126));
    child.once('exit', (code, signal) => resolve(signal ? 128 + os.signals[signal] : (code ?? 1)));
  });
  if (child.pid === undefined) throw new SandmuxError(`${file} could not be started`, 'Check that it is a program.');
  return {
    pid: child.pid,
    exited: exited.then(async (code) => {
      if (!capture && child.stdin) process.stdin.unpipe().pause();
      await Promise.all(outlets.map(({ done }) => done));
      return code;
    }),
  };
}

/** The same stdio as streams, for a runtime that carries the bytes itself. */
export function pipeStreams(capture?: Capture): { stdin: Readable; stdout: Writable; stderr: Writable } {
  if (!capture) return process;
  const into = (take: (data: Buffer) => void): Writable =>
    new Writable({
      write(data: Buffer, _encoding, done) {
        take(data);
        done();
      },
    });
  const stdin = Readable.from(Buffer.from(capture.input ?? ''), { objectMode: false });
  return { stdin, stdout: into(capture.stdout), stderr: into(capture.stderr) };
}

function isSafeToShare(fd: number): boolean {
  const stat = fstatSync(fd);
  return stat.isFIFO() || stat.isSocket() || (stat.isCharacterDevice() && stat.rdev === statSync('/dev/null').rdev);
}

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails, so this makes a real one. */
function relayedOutlet(path: string, consume: (pipe: Socket) => void): Outlet {
  spawnSync(findHostProgram('mkfifo', {}) ?? 'mkfifo', ['-m', '600', path]);
  const pipe = new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const stdio = openSync(path, constants.O_WRONLY);
  consume(pipe);
  return { stdio, done: new Promise((resolve) => pipe.on('error', resolve).once('close', resolve)) };
}

function forward(pipe: Socket, to: Writable): void {
  to.on('error', () => pipe.destroy());
  pipe.pipe(to, { end: false });
}
