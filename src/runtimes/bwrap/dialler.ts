import type { Socket } from 'node:net';
import type { Env } from '../../base/env.ts';
import { distFile } from '../../base/paths.ts';
import { type ChildProcess, spawn } from '../../base/spawn.ts';
import type { Dial } from '../../guest/listen-protocol.ts';
import { requiredProgram } from './requirements.ts';

/** Connects to ports inside a sandbox, through a process that joins its network at the first connection. */
export class Dialler {
  private child?: ChildProcess;
  private readonly waiting = new Map<number, (socket?: Socket) => void>();
  private lastId = 0;
  private isClosed = false;

  constructor(
    private readonly nsenterArgs: string[],
    private readonly env: Env,
    private readonly workspace: string,
  ) {}

  dial(port: number): Promise<Socket> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      const settle = (socket?: Socket): void => {
        this.waiting.delete(id);
        if (socket) resolve(Object.assign(socket, { allowHalfOpen: true }));
        else reject(new Error(`nothing listens on port ${port} in the sandbox`));
      };
      if (this.isClosed) return settle();
      this.child ??= this.start();
      this.waiting.set(id, settle);
      this.child.send({ id, port } satisfies Dial, (error) => error && settle());
    });
  }

  close(): void {
    this.isClosed = true;
    this.child?.kill();
  }

  private start(): ChildProcess {
    const nsenter = requiredProgram('nsenter', this.env, [this.workspace]);
    const args = [...this.nsenterArgs, process.execPath, distFile('guest/dial.cjs')];
    const ended = (): void => {
      this.child = undefined;
      for (const settle of this.waiting.values()) settle();
    };
    return spawn(nsenter, args, { env: {}, cwd: '/', detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] })
      .on('message', ({ id }: Dial, socket) => this.waiting.get(id)?.(socket as Socket | undefined))
      .on('error', ended)
      .on('exit', ended);
  }
}
