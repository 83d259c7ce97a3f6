import type { RenewalRequest } from '../credentials/withheld.ts';
import type { Limits } from '../limits/limits.ts';
import type { TokenAnswer } from '../network/broker/token-endpoint.ts';
import type { HostCommand } from '../runtimes/runtime.ts';

/** What can be asked of a running supervisor over its control socket: each request's arguments, and its result. */
export interface Requests {
  /** Shows that the supervisor still answers. */
  ping(): void;
  /** Ends the session. The result comes before the supervisor has exited. */
  stop(): void;
  /** Begins to hibernate, or fails with the reason why it cannot. The result comes before the supervisor has exited. */
  hibernate(): void;
  /** At a site: the keys, in Latin-1, that the laptop's window has kept while there was no agent to take them. */
  typedMeanwhile(keys: string): void;
  /** Says that the record's name has changed. */
  renamed(name: string): void;
  /** The scrollback and the screen, as plain text. */
  logs(): string;
  /** The visible rows, each with SGR sequences of at most 256 colours and no other control code. */
  screen(): string[];
  /** Asks for a `screen` event on this connection whenever the screen has changed, a few a second at most. */
  watchScreen(on: boolean): void;
  /** Marks this connection as an open dashboard, which can answer a held connection. */
  dashboard(): void;
  /** Answers an inbox item with the key of one of its choices. It fails if the item is no longer there. */
  answer(item: string, key: string): void;
  /** The host command that runs a program in the session's sandbox. It stays awake until this connection ends. */
  enter(argv: string[], terminal: boolean): HostCommand;
  /** Says that a prompt has been queued on disk. */
  queued(): void;
  /** Tries the failed turn again, and lets the queue follow it. Or sends a prompt that a provider's limit holds. */
  retry(): void;
  allow(host: string, port?: number): void;
  deny(host: string): void;
  /** Makes a port of the sandbox reachable on the host's loopback, and gives the host's port. */
  publish(port: number): number;
  /** Ends the agent's turn, and says whether there was one. */
  interrupt(): boolean;
  /** Raises limits, and lets a paused session go on. */
  continue(limits: Partial<Limits>): void;
  /** Looks at the workspace again, after a commit, a merge or an undo. */
  refreshChanges(): void;
  /** At a site: the sign-ins for which the agent waits for new tokens from the laptop. */
  renewals(): (RenewalRequest & { id: number })[];
  renewed(id: number, answer: TokenAnswer): void;
}

export type RequestName = keyof Requests;

/** What a supervisor sends unasked. */
export interface ControlEvent {
  event: 'screen';
  rows: string[];
}

/** The messages on the control socket, one JSON object to a line. */
export interface Call {
  id: number;
  name: RequestName;
  args: unknown[];
  /** When the caller gives up on a silent supervisor, by `Date.now()`. */
  expires?: number;
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: { message: string; cure?: string };
}
