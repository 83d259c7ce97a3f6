import type { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import type { InputBox } from '../../agents/status-rules.ts';
import type { Env } from '../../base/env.ts';
import type { Exchange } from '../../network/broker/exchange.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { Lasting } from '../../records/carried.ts';
import type { ControlEvent, RequestName, Requests } from '../../records/requests.ts';
import type { InboxItem, SessionState, Status } from '../../records/session.ts';
import type { Sandbox } from '../../runtimes/runtime.ts';
import type { Spent } from '../../usage/spent.ts';

/**
 * One concern of a supervisor. Features are set up in order before the sandbox starts, where one that throws stops the
 * launch, and their clean-ups run in reverse order once the sandbox is gone.
 */
export type Feature = (session: Supervised) => Cleanup | void | Promise<Cleanup | void>;
export type Cleanup = () => void | Promise<void>;

/** What the agent is doing, as far as can be told from outside. */
export type Activity = 'starting' | 'working' | 'waiting' | 'idle';

/** How a provider met a request for a model's answer. */
export interface ModelAnswer extends Pick<Exchange, 'agent' | 'credential'> {
  isRefusal: boolean;
  /** When it said to come back, by `Date.now()`. */
  retryAt?: number;
}

/** What features keep through a hibernation. It is plain data, and what it adds to `Lasting` stays in RAM. */
export interface Carried extends Lasting {
  /** The start of the log, which the woken agent's terminal lacks. */
  log?: string;
  /** The real text of the credential files whose tokens are hidden, by path. */
  signIns?: Record<string, string>;
  /** Where the plan's paths led at the launch. */
  places?: Record<string, string>;
}

export interface Events {
  /** The command runs. */
  started: [sandbox: Sandbox];
  /** Bytes from the sandbox's terminal, after the filters. A session on pipes has none. */
  output: [data: Buffer];
  /** Bytes that the user typed. */
  input: [data: Buffer];
  resize: [columns: number, rows: number];
  status: [status: Status, previous: Status];
  /** Something inside connected to one of the bridged ports. */
  connection: [port: number, stream: Duplex];
  /** A provider has begun to answer a request that carried an agent's hidden key. */
  exchange: [exchange: Exchange];
  answered: [answer: ModelAnswer];
  /** Tokens or their cost have been counted. */
  spent: [sinceStart: Spent];
  /** The user has allowed or denied a host, or raised a limit. */
  decided: [];
  /** A limit has been reached. The status says so a moment later. */
  pausing: [];
  /** A queued prompt is about to be submitted. */
  prompted: [];
  /** The turn is about to be ended by `interrupt`. */
  interrupting: [];
  /** The screen has changed, and this is the state of the agent's input box. */
  box: [box: InputBox | undefined];
  /** `isPreparing` or `awaitsServers` has ended. */
  prepared: [];
  renamed: [name: string];
  /** A new inbox item. */
  inbox: [item: InboxItem];
  /** A shell is about to run in the sandbox, until that client closes. */
  entered: [client: Client];
  /** Asks what a hibernation would lose. A feature that knows of something adds the reason to stay awake. */
  hibernating: [reasons: string[]];
}

/** A client of the control socket. */
export interface Client {
  send(event: ControlEvent): void;
  onClose(listener: () => void): void;
}

export type Handler<Name extends RequestName> = (
  client: Client,
  ...args: Parameters<Requests[Name]>
) => ReturnType<Requests[Name]> | Promise<ReturnType<Requests[Name]>>;

/** The session's terminal, between the user and the sandbox. */
export interface SessionTerminal {
  readonly columns: number;
  readonly rows: number;
  /** Types into the sandbox. Resolves when it has all been taken. */
  type(data: string | Buffer): Promise<void>;
  /** Writes on the user's side only. */
  show(data: string): void;
  /** Makes a full-screen program draw itself again. */
  redraw(): void;
  /** Passes the sandbox's output through a filter, which may hold back the start of a sequence. */
  filter(transform: (data: Buffer) => Buffer): void;
  /** Takes the user's keys away from the sandbox, until the returned function is called. */
  captureKeys(listener: (data: Buffer) => void): () => void;
  /** Stops reading the sandbox's output, until the returned function is called. For back-pressure. */
  holdOutput(): () => void;
}

/** A session as its features see it. */
export interface Supervised {
  readonly plan: Plan;
  /** The caller's environment. */
  readonly env: Env;
  /** Absent under `run`, which has no record, no control socket, and no one to read its state. */
  readonly name: string | undefined;
  /** The session's lasting folder, for logs and queues. Absent under `run`. */
  readonly filesDir: string | undefined;
  /** Absent when `run` is on pipes. */
  readonly terminal: SessionTerminal | undefined;
  /** Absent until it has started. */
  readonly sandbox: Sandbox | undefined;
  readonly events: EventEmitter<Events>;
  readonly state: Readonly<SessionState>;
  readonly dashboardOpen: boolean;
  /** Set once the end has been asked for. A command that ends by itself leaves it unset. */
  readonly endedBy: object | undefined;
  readonly carried: Carried;
  /** Whether this supervisor was started to wake the session. */
  readonly wasAsleep: boolean;
  /** Set from the decision to hibernate until the woken agent is ready. An end meanwhile is not the session's last. */
  readonly isAsleep: boolean;
  /** Set while something that has to come before the next turn is done beside the agent's start. */
  isPreparing: boolean;
  /** Set while the agent's MCP servers are starting, which its first prompt waits for too. */
  awaitsServers?: boolean;
  /** Changes the state, and saves it. */
  update(change: Partial<Omit<SessionState, 'status' | 'since'>>): void;
  /** The status is the activity, unless the session is paused or has ended. */
  setActivity(activity: Activity): void;
  setPaused(paused: boolean): void;
  /** Puts an item in the inbox, in place of any with its id. `answer` is given the key of the choice. */
  ask(item: Omit<InboxItem, 'since'>, answer: (key: string) => void | Promise<void>): void;
  withdraw(id: string): void;
  /** Adds to the session's warnings. Under `run` it is printed. */
  warn(text: string): void;
  /** Prints a line from sandmux in the session's window, or on stderr. */
  say(text: string): void;
  handle<Name extends RequestName>(name: Name, handler: Handler<Name>): void;
  /** Ends the session: politely, then by force. `exitCode` takes the place of the command's. */
  end(outcome?: { exitCode: number; error: string }): void;
}
