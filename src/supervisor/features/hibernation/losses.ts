import { agentOf } from '../../../agents/table.ts';
import { printable } from '../../../base/text.ts';
import type { Plan } from '../../../pipeline/plan.ts';
import { planToWake } from '../../../pipeline/resume/wake.ts';
import type { Supervised } from '../../core/feature.ts';
import { keysIn } from '../interaction/keys.ts';
import { familyOfCommand, leftRunning } from './own-processes.ts';
import { notePlaces, whyPlacesDiffer } from './places.ts';
import { hasSchedule } from './schedule.ts';

/** An agent writes its transcript, which tells of its schedule, a moment after it shows that the turn is over. */
const LAST_WRITE_MS = 750;

const NOT_IDLE: Record<string, string> = {
  starting: 'it is starting',
  working: 'it is in a turn',
  waiting: 'it waits for an answer',
  paused: 'it is paused at a limit',
};

/** Finds what a hibernation would lose. Other features add what only they know, on the event `hibernating`. */
export class Losses {
  /** Counts keys, prompts, shells and changes of status. */
  uses = 0;
  onUse = (): unknown => undefined;
  private wasUsed = false;
  private shells = 0;
  private turnEndedAt = -Infinity;
  /** The agent and the processes that it started by itself, such as MCP servers. Absent until it is first used. */
  private own?: Set<string>;
  private readonly conversations = new Set<string>();

  constructor(
    private readonly session: Supervised,
    private readonly launch: { plan: Plan; isHeld: boolean },
  ) {
    const { events, plan } = session;
    if (!agentOf(plan)?.interaction.conversations) return;
    session.carried.places ??= notePlaces(plan);
    events.on('prompted', () => this.noteUse(true));
    events.on('input', (data) => keysIn(data) && this.noteUse(data.includes('\r')));
    events.on('status', (status) => this.noteUse(status === 'working'));
    events.on('status', (_status, previous) => previous === 'working' && (this.turnEndedAt = performance.now()));
    events.on('exchange', () => this.noteUse(false));
    events.on('entered', (client) => {
      this.shells++;
      this.noteUse(false);
      client.onClose(() => {
        this.shells--;
        this.noteUse(false);
      });
    });
  }

  /** The plan to wake with, or why the session has to stay awake. */
  assess(): Plan | string {
    const { session, launch } = this;
    const { plan } = session;
    const agent = agentOf(plan);
    const conversations = agent?.interaction.conversations;
    if (!conversations) return `sandmux cannot resume ${agent?.name ?? 'its command'}`;
    if (!agent.interaction.status.inputBox) return `sandmux cannot tell whether ${agent.name} holds unsent text`;
    if (conversations.takesLatest) return `${agent.name} could wake in another session's conversation`;
    if (!launch.isHeld) return 'its window would close';
    const reason = this.openBusiness() ?? this.busyProcesses() ?? whyPlacesDiffer(plan, session.carried.places);
    if (reason) return reason;
    if (hasSchedule(session, conversations, [...this.conversations])) return `${agent.name} has scheduled a wake-up`;
    return this.nextPlan() ?? `${agent.name} has saved no conversation that it could resume`;
  }

  /** Whether an idle session has a reason to stay awake of the kind that follows a turn for a moment. */
  mayPass(): boolean {
    const { plan, state } = this.session;
    if (state.status !== 'idle' || !agentOf(plan)?.interaction.conversations) return false;
    return (this.openBusiness() ?? this.busyProcesses()) !== undefined || !this.nextPlan();
  }

  private nextPlan(): Plan | undefined {
    const { plan, state, env } = this.session;
    const conversations = agentOf(plan)?.interaction.conversations;
    const progress = { conversation: state.conversation, wasUsed: this.wasUsed };
    return conversations && planToWake(this.launch.plan, conversations, progress, env);
  }

  private openBusiness(): string | undefined {
    const { status, failedTurn, retryAt, inbox, ports, counting } = this.session.state;
    if (retryAt) return "it waits for a provider's limit to end";
    if (failedTurn) return 'its last turn has failed';
    if (status !== 'idle') return NOT_IDLE[status] ?? `it is ${status}`;
    if (inbox[0]) return `it has a question in the inbox: ${inbox[0].detail}`;
    if (ports[0]) return `it publishes port ${ports[0].sandbox}`;
    if (this.shells > 0) return 'a shell is open in it';
    const isFresh = performance.now() - this.turnEndedAt < LAST_WRITE_MS;
    const reasons = counting || isFresh ? ['its last turn has only just ended'] : [];
    this.session.events.emit('hibernating', reasons);
    return reasons[0];
  }

  private busyProcesses(): string | undefined {
    const processes = this.session.sandbox?.contents()?.processes;
    if (!processes) return 'sandmux cannot see which processes run in it';
    const { helpers } = agentOf(this.session.plan)?.interaction ?? {};
    const left = leftRunning(processes, this.own ?? familyOfCommand(processes), helpers);
    const names = new Set(left.map(({ name }) => printable(name)));
    return names.size > 0 ? `a process is still running in it: ${[...names].slice(0, 3).join(', ')}` : undefined;
  }

  private noteUse(isEntry: boolean): void {
    const { sandbox, state } = this.session;
    if (isEntry) this.own ??= familyOfCommand(sandbox?.contents()?.processes ?? []);
    if (state.conversation?.id) this.conversations.add(state.conversation.id);
    this.wasUsed ||= isEntry;
    this.uses++;
    this.onUse();
  }
}
