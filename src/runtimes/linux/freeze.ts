import { poll } from '../../base/poll.ts';
import { processesOfNamespace, signalIfThere } from '../../base/process-tree.ts';

const SETTLE_LIMIT_MS = 5000;

/**
 * Stops and continues every process of a sandbox. Parents are stopped first and continued last, so that a shell never
 * sees its job as stopped, and what the user had stopped stays so.
 */
export class Freezer {
  private readonly stopped = new Set<number>();

  /** `spared` is for a freezer that runs inside: itself, and the first process, which it could not stop. */
  constructor(
    private readonly rootPid: number,
    private readonly spared: number[] = [],
  ) {}

  /** A process may fork between the look and the signal, so this goes on until a look finds none running. */
  async pause(): Promise<void> {
    await poll(() => {
      const running = processesOfNamespace(this.rootPid).filter(
        ({ pid, state }) => !'TtZX'.includes(state) && !this.spared.includes(pid),
      );
      // One that waits in the kernel, as a parent does during vfork, stops as soon as it comes out.
      const settled = running.every(({ pid, state }) => state === 'D' && this.stopped.has(pid));
      for (const { pid } of running) {
        this.stopped.add(pid);
        signalIfThere(pid, 'SIGSTOP');
      }
      return settled;
    }, SETTLE_LIMIT_MS);
  }

  resume(): void {
    if (this.stopped.size === 0) return;
    for (const { pid } of processesOfNamespace(this.rootPid).reverse()) {
      if (this.stopped.has(pid)) signalIfThere(pid, 'SIGCONT');
    }
    this.stopped.clear();
  }
}
