/** Parsed JSON or TOML. */
export type Tree = { [key: string]: unknown };

export function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** Where an agent keeps its things. Paths are relative to the home, and names to the state folder. */
export interface AgentHome {
  /** The folder with its credential files. Each session has its own, in RAM. */
  stateDir?: string;
  /** Names that are linked to the disk before they exist, so that history lasts as it is written. Folders end in `/`. */
  history: string[];
  /** Names that never reach the disk: copies of the environment or of secret settings, and what belongs to one process. */
  volatile: string[];
  /** Settings files in the state folder, each with the dotted keys that never reach the disk. */
  settings: Record<string, string[]>;
  /** Paths where other programs look for a file that the agent is told to keep in its state folder. */
  aliases?: Record<string, string>;
  /** Files that the lasting home is given where it has none. */
  seeds?: Record<string, string>;
  promptFile?: string;
  user: UserSettings;
}

/** What comes along from the user's real home. */
export interface UserSettings {
  /** Folders that a variable of the user's can move: from the usual path to the variable's name. */
  movedBy: Record<string, string>;
  /** Files and folders that are copied whole. */
  copies: string[];
  /** The dotted keys that are taken from each settings file. An allow-list, because these files often hold keys. */
  keys: Record<string, string[]>;
}

export interface AgentSignIn {
  /** The agent whose saved sign-in it uses. A variant on the same provider shares that of its base. */
  owner: string;
  /** Paths of its credential files. The first `signsIn` of them each mean that it is signed in. */
  files: string[];
  signsIn: number;
  /** Variables that hold a key, best first. */
  keyVariables: string[];
  /** It takes every key and sign-in at once, one for each provider. Other agents get only the best. */
  manyProviders?: boolean;
  /** Whether the user's sign-in on the host is passed on. Not where a copy's refresh would sign the original out. */
  forwarded?: boolean;
  /** Where its tokens are issued and refreshed, as host and path in lower case. */
  tokenUrls?: string[];
  /** The hosts besides its models' to which it sends a sign-in's token. */
  accountHosts?: string[];
  /** A credential file with a key that is encrypted for one host and user name. */
  sealedKey?: { file: string; variable: string; open(text: string, userName: string): string | undefined };
  login: {
    args: string[];
    /** What the account needs for the flow to work. */
    needs?: string;
    /** The flow only prints, so it needs no terminal. */
    asksNothing?: boolean;
    settings?: Record<string, Tree>;
    /** For a flow that prints a token instead of writing a file. */
    token?: { pattern: RegExp; variable: string };
  };
}

/** What an agent's set-up depends on. */
export interface Situation {
  /** The home's path inside. */
  home: string;
  /** Where links in the state folder lead: the same home, with no folder covered by RAM. */
  lastingHome: string;
  trustedDirs: string[];
  /** The user has refused to trust them, in the agent's own list. */
  isDistrusted?: boolean;
  /** The sandbox's variables. With several agents in it, a key or a base URL there may be another's. */
  env: Record<string, string>;
  /** The keys and base URLs that were chosen for this agent. */
  own: Record<string, string>;
  /** The providers that its credential files sign it in to. */
  signedIn: string[];
  /** What comes along of the user's own settings. */
  settings: Tree;
  yolo: boolean;
  /** Paths of the credential files that it will find. */
  files: string[];
}

export interface SetUp {
  env?: Record<string, string>;
  /** Laid over the settings files of the state folder, for this session only. */
  settings?: Record<string, Tree>;
  /** Files for this session only, such as a credential file that is made from a key. */
  files?: Record<string, string>;
}
