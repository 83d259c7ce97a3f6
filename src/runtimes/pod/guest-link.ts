import { closeSync, constants, openSync, rmSync, symlinkSync, writeSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SandmuxError } from '../../base/errors.ts';
import { distFile, realPath } from '../../base/paths.ts';
import { Guest } from '../container/guest.ts';
import { GUEST_LINK, GUEST_SOCKET, ORDERS, SHOWN_DIR } from './paths.ts';

/** The agent's container starts after the supervisor's, and the kubelet waits before it restarts one. */
const START_PATIENCE_MS = 60_000;
const END_PATIENCE_MS = 2000;

/** A guest that the first process of the agent's container has started for this supervisor. */
export class PodGuest extends Guest {
  private ending: Promise<void> | undefined;

  private constructor(private readonly socket: Socket) {
    super(socket, socket, new Promise((resolve) => socket.once('close', () => resolve(0))));
  }

  /** All that ran in the container before is ended first. */
  static async start(): Promise<PodGuest> {
    const [link, path] = [join(SHOWN_DIR, GUEST_LINK), join(SHOWN_DIR, GUEST_SOCKET)];
    for (const stale of [link, path]) rmSync(stale, { force: true });
    symlinkSync(realPath(distFile('pod/guest.cjs')), link);
    const server = createServer();
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise<PodGuest>((resolve, reject) => {
        server.once('connection', (socket) => resolve(new PodGuest(socket))).on('error', reject);
        server.listen(path);
        order('start');
        timer = setTimeout(() => reject(noGuest()), START_PATIENCE_MS);
      });
    } finally {
      clearTimeout(timer);
      server.close();
    }
  }

  /** The guest is killed together with all others, so its end shows that none is left. */
  end(): Promise<void> {
    this.ending ??= (async () => {
      order('end');
      await Promise.race([this.ended, delay(END_PATIENCE_MS, undefined, { ref: false })]);
      this.socket.destroy();
    })();
    return this.ending;
  }
}

function order(word: 'start' | 'end'): void {
  const pipe = openSync(join(SHOWN_DIR, ORDERS), constants.O_RDWR | constants.O_NONBLOCK);
  try {
    writeSync(pipe, `${word}\n`);
  } finally {
    closeSync(pipe);
  }
}

function noGuest(): SandmuxError {
  return new SandmuxError(
    "the agent's container of the pod does not answer",
    'See why with `kubectl describe pod` and `kubectl logs -c agent`.',
  );
}
