import { agentOf } from '../../../agents/table.ts';
import { SILENCE_MS } from '../../../guest/mcp/attend.ts';
import type { Supervised } from '../../core/feature.ts';
import { PromptQueue } from '../interaction/prompt-queue.ts';

/** An agent that shows its input box and has not started a server by then starts it only when it needs it. */
const UNSTARTED_MS = 8000;
/** After a server's first answer the agent still has to ask for its tools. */
const LISTING_MS = 300;

const PROGRESS = 'waiting for its MCP servers';

/**
 * Claude Code takes a prompt while its servers are starting, and works without their tools. So the session counts as
 * starting until each has answered, has failed or has been silent for too long.
 */
export class FirstPrompt {
  private readonly unstarted: Set<string>;
  private readonly starting = new Set<string>();

  constructor(
    private readonly session: Supervised,
    names: string[],
  ) {
    const { plan, filesDir, wasAsleep, events } = session;
    this.unstarted = new Set(names);
    if (!filesDir || plan.mcp?.agentWaits || !agentOf(plan)?.interaction.status.inputBox) return;
    // The keys that have woken it would not show meanwhile.
    if (wasAsleep && new PromptQueue(filesDir).length === 0) return;
    session.awaitsServers = true;
    const onBox = (box: unknown): void => {
      if (!box) return;
      events.off('box', onBox);
      if (session.awaitsServers) session.update({ progress: PROGRESS });
      setTimeout(() => this.stopExpecting(), UNSTARTED_MS).unref();
    };
    events.on('box', onBox);
  }

  noteStart(name: string): void {
    if (this.unstarted.delete(name)) this.starting.add(name);
  }

  noteOutcome(name: string): void {
    this.unstarted.delete(name);
    this.starting.delete(name);
    setTimeout(() => this.releaseIfDone(), LISTING_MS).unref();
  }

  private stopExpecting(): void {
    this.unstarted.clear();
    this.releaseIfDone();
    // An agent that gives up on a server ends it, which is no failure and so is not reported.
    setTimeout(() => this.release(), SILENCE_MS).unref();
  }

  private releaseIfDone(): void {
    if (this.unstarted.size + this.starting.size === 0) this.release();
  }

  private release(): void {
    const { session } = this;
    if (!session.awaitsServers) return;
    session.awaitsServers = false;
    if (session.state.progress === PROGRESS) session.update({ progress: undefined });
    session.events.emit('prepared');
  }
}
