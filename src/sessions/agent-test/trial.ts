import { stripVTControlCharacters } from 'node:util';
import type { Agent } from '../../agents/agent.ts';
import type { Env } from '../../base/env.ts';
import { poll } from '../../base/poll.ts';
import type { MockModel, Turn } from '../../mock-model/server.ts';
import type { Plan } from '../../pipeline/plan.ts';
import { request } from '../../records/control.ts';
import { readSession } from '../../records/read.ts';
import type { Session, SessionState } from '../../records/session.ts';
import { readLogs } from '../logs.ts';
import { queueOf, sendPrompt } from '../prompts.ts';
import { type Launch, planRestart, planSession, startSession } from '../start.ts';
import { SESSION_NAME } from './scratch-machine.ts';

const LOOK_EVERY_MS = 25;
/** A first start may unpack the program, or start a container. */
const START_FACTOR = 4;
/** As long as a supervisor on a busy machine waits for the first sign of work. */
const DELIVERY_MS = 120_000;
const LAST_LINES = 30;

/** One session of an agent that talks to the mock, with the moves that a user has. */
export class Trial {
  /** That of the last start. */
  plan!: Plan;
  private started!: Session;

  constructor(
    readonly agent: Agent,
    readonly model: MockModel,
    private readonly env: Env,
    readonly dir: string,
    private readonly patienceMs: number,
  ) {}

  get session(): Session {
    return readSession(this.env, this.started.id) ?? this.started;
  }

  get state(): SessionState {
    return this.session.state;
  }

  /** Whether every prompt has been typed, and its turn has begun. */
  get isDelivered(): boolean {
    return queueOf(this.env, this.started.id).length === 0;
  }

  get isIdle(): boolean {
    return this.state.status === 'idle' && this.isDelivered;
  }

  async start(): Promise<void> {
    const launch = { command: [this.agent.name], dir: this.dir, name: SESSION_NAME };
    await this.launch(await planSession(launch, { env: this.env }));
  }

  async restart({ fresh = false, yolo = true } = {}): Promise<void> {
    const { session } = this;
    await this.launch(
      await planRestart({ ...session, request: { ...session.request, yolo } }, { env: this.env }, { fresh }),
    );
  }

  /** Resolves with the first request that has the prompt, if one comes. */
  async ask(mark: string, directive = ''): Promise<Turn | undefined> {
    if (!this.session.running) return undefined;
    await sendPrompt(this.env, this.session, `${mark} ${directive}`.trim());
    if (!(await this.until(() => this.turnsWith(mark).length > 0))) return undefined;
    // Until then the session counts as working, whatever the screen shows. A very short turn may show no work at all.
    await this.until(() => this.isDelivered, DELIVERY_MS);
    return this.turnsWith(mark)[0];
  }

  turnsWith(mark: string): Turn[] {
    return this.model.turns.filter(({ messages }) => messages.some(({ text }) => text.includes(mark)));
  }

  /** Resolves with whether it came true, before the time ran out or the session ended. */
  async until(test: () => boolean, limitMs = this.patienceMs): Promise<boolean> {
    return (await poll(() => test() || !this.session.running, limitMs, LOOK_EVERY_MS)) === true && test();
  }

  /** What the agent shows, or showed last. */
  async screen(): Promise<string[]> {
    const rows = await request(this.session, 'screen').catch(async () =>
      (await readLogs(this.session, this.env)).trimEnd().split('\n').slice(-LAST_LINES),
    );
    const text = rows.map((row) => stripVTControlCharacters(row).trimEnd()).join('\n');
    return text.trim() ? text.replace(/^\n+|\n+$/g, '').split('\n') : [];
  }

  private async launch(launch: Launch): Promise<void> {
    this.plan = launch.plan;
    this.started = await startSession(launch);
    await this.until(() => !['starting', 'working'].includes(this.state.status), this.patienceMs * START_FACTOR);
  }
}
