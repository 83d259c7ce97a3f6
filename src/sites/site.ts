import type { Env } from '../base/env.ts';
import type { Prompter } from '../base/prompter.ts';
import type { RuntimeName } from '../config/settings.ts';
import type { SiteSetting } from '../config/sites.ts';
import type { Plan } from '../pipeline/plan.ts';
import type { ServerConnection } from './connection.ts';

/** One `[sites.NAME]`, with the environment in which its programs are to run. */
export interface SiteEntry {
  name: string;
  setting: SiteSetting;
  env: Env;
}

/** A session's place at a site. Without an id it is the site as a whole. */
export interface Place {
  site: string;
  id?: string;
}

export interface Watcher {
  /** Whether a dashboard is open, so that a held connection can be answered. The link watches anew when that changes. */
  dashboard: boolean;
  signal: AbortSignal;
  /** Takes a `Report` of snapshot.ts, and checks it. The first must be `complete`, and shows that the site answers. */
  onReport(report: unknown): void;
}

/** What a site lacks or has, for `site setup` and `site test`. */
export interface SiteFinding {
  level: 'ok' | 'warning' | 'problem';
  text: string;
  cure?: string;
}

export interface SetupOptions {
  prompter?: Prompter;
  onProgress(text: string): void;
  /** Whether to create what would otherwise go to `onManifest`, for the user to read or pass on. */
  apply?: boolean;
  onManifest(text: string): void;
}

export interface ProvideOptions {
  /** Set where the site cannot have anything of this session yet. */
  isNew: boolean;
  onProgress(text: string): void;
  /** Called when the link may begin to connect, with a hint for `connect`. That connection then waits for the rest. */
  onAlmostReady?(hint: string): void;
}

export interface Provided {
  /** Why there is no room for the session yet. Once there is, the site reports it as interrupted, and the link starts it. */
  queued?: string;
}

/** What a site keeps for one session of this machine, outside any process. */
export interface Holding {
  id: string;
  /** As the site's own tools show it. */
  name: string;
  /** Set where it is known to hold no work. */
  isEmpty: boolean;
}

/** What differs between the kinds of site. Making one starts nothing, so any process may. */
export interface Site {
  /** Set where all its sessions have the same. */
  readonly runtime?: RuntimeName;

  // Called in the link, which keeps one `Site` until contact is lost.

  /** The server beside that session. The site keeps its connections, and opens another for one that has closed. */
  connect(id: string | undefined, hint?: string): Promise<ServerConnection>;
  /** Reports on all sessions. It resolves when the signal is aborted, and rejects, with the reason, when contact is lost. */
  watch(watcher: Watcher): Promise<void>;
  /** Ends all connections. */
  close(): void;

  // Called in the command that does the work.

  /** Lets the user answer what the link cannot, such as a password. `problem` is its error. Resolves with whether to try again. */
  signIn?(prompter: Prompter, problem: string): Promise<boolean>;
  /** Before each start: resolves once `connect(plan.id)` can work, or is queued. The plan has only the settings, as the laptop reads them. */
  provide?(plan: Plan, options: ProvideOptions): Promise<Provided>;
  /** After a stop: frees what the session's processes needed, and keeps its files. */
  suspend?(id: string): Promise<void>;
  /** After a removal, or a first start that failed: frees all. */
  release?(id: string): Promise<void>;
  /** For `prune`: all that `release` could free. */
  holdings?(): Promise<Holding[]>;
  /** `site setup`: makes the site ready, and says what it still lacks. */
  setUp(options: SetupOptions): Promise<SiteFinding[]>;
}
