import { EventEmitter } from 'node:events';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { RequestName } from '../../records/requests.ts';
import type { InboxItem, SessionState, Status } from '../../records/session.ts';
import type { Sandbox } from '../../runtimes/runtime.ts';
import type { Activity, Carried, Client, Events, Handler, SessionTerminal, Supervised } from './feature.ts';

interface Ending {
  exitCode: number;
  error: string;
}

/** An inbox longer than this is of no use to anyone, and a sandbox could make it endless. */
const MAX_INBOX_ITEMS = 200;
const MAX_WARNINGS = 50;

/** The state of one supervised session, and the place where its features meet. */
export class SupervisedSession implements Supervised {
  name: string | undefined;
  filesDir: string | undefined;
  terminal: SessionTerminal | undefined;
  sandbox: Sandbox | undefined;
  readonly events = new EventEmitter<Events>().setMaxListeners(0);
  readonly handlers = new Map<string, (client: Client, ...args: never[]) => unknown>();
  /** Called after each change of the state. */
  onChange: (change: Partial<SessionState>) => void = () => undefined;
  /** Settles when someone has asked for the end. */
  readonly endRequested: Promise<void>;
  endedBy: { outcome?: Ending } | undefined;
  carried: Carried = {};
  wasAsleep = false;
  isAsleep = false;
  isPreparing = false;

  private readonly answers = new Map<string, (key: string) => void | Promise<void>>();
  private readonly dashboards = new Set<Client>();
  private activity: Activity = 'starting';
  private paused = false;
  private requestEnd = (): void => undefined;

  constructor(
    public plan: Plan,
    readonly env: Env,
    public state: SessionState,
  ) {
    this.endRequested = new Promise((resolve) => (this.requestEnd = resolve));
    this.handle('ping', () => undefined);
    this.handle('answer', (_client, id, key) => this.answer(id, key));
    this.handle('dashboard', (client) => {
      this.dashboards.add(client);
      client.onClose(() => this.dashboards.delete(client));
    });
  }

  get dashboardOpen(): boolean {
    return this.dashboards.size > 0;
  }

  update(change: Partial<SessionState>): void {
    this.state = { ...this.state, ...change };
    this.onChange(change);
  }

  setActivity(activity: Activity): void {
    this.activity = activity;
    this.setStatus(this.paused ? 'paused' : activity);
  }

  setPaused(paused: boolean): void {
    this.paused = paused;
    this.setActivity(this.activity);
  }

  ask(question: Omit<InboxItem, 'since'>, answer: (key: string) => void | Promise<void>): void {
    const earlier = this.state.inbox.find(({ id }) => id === question.id);
    if (!earlier && question.kind === 'network' && this.state.inbox.length >= MAX_INBOX_ITEMS) return;
    const item = { ...question, since: earlier?.since ?? new Date().toISOString() };
    this.answers.set(item.id, answer);
    this.update({
      inbox: earlier ? this.state.inbox.map((old) => (old === earlier ? item : old)) : [...this.state.inbox, item],
    });
    if (!earlier) this.events.emit('inbox', item);
  }

  withdraw(id: string): void {
    if (this.answers.delete(id)) this.update({ inbox: this.state.inbox.filter((item) => item.id !== id) });
  }

  warn(text: string): void {
    if (this.state.warnings.includes(text) || this.state.warnings.length >= MAX_WARNINGS) return;
    this.update({ warnings: [...this.state.warnings, text] });
    if (this.name === undefined) this.say(`warning: ${text}`);
  }

  say(text: string): void {
    const line = `sandmux: ${printable(text)}\n`;
    if (this.terminal) this.terminal.show(`\r${line.replaceAll('\n', '\x1b[K\r\n')}`);
    else process.stderr.write(line);
  }

  handle<Name extends RequestName>(name: Name, handler: Handler<Name>): void {
    this.handlers.set(name, handler as never);
  }

  end(outcome?: Ending): void {
    this.isAsleep = false;
    this.endedBy ??= { outcome };
    this.requestEnd();
  }

  private setStatus(status: Status): void {
    const previous = this.state.status;
    if (status === previous) return;
    this.update({ status, since: new Date().toISOString() });
    this.events.emit('status', status, previous);
  }

  private async answer(id: string, key: string): Promise<void> {
    const item = this.state.inbox.find((candidate) => candidate.id === id);
    if (!item?.choices.some((choice) => choice.key === key)) {
      throw new SandmuxError(
        'that question has changed or has been answered, so nothing was sent',
        'Look at it again.',
      );
    }
    await this.answers.get(id)?.(key);
  }
}
