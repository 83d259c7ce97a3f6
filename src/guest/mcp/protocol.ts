// An agent never starts a server itself. It starts the relay, which runs the server beside itself or leads to the host.

/** Where a sandbox sees the folder that holds the files below. */
export const MCP_DIR = '/run/sandmux-mcp';

/** A script that starts the relay. Its argument is a server's name. */
export const START_SCRIPT = 'start';
export const RELAY_PROGRAM = 'relay.cjs';
export const ORDERS_FILE = 'servers.json';
export const REPORT_SOCKET = 'report.sock';

export const RELAY_TITLE = 'sandmux-mcp';

/** What the relay does for each server. It holds nothing of one that runs on the host but the way there. */
export interface Orders {
  dir: string;
  /** The sandbox's variables. Most agents keep some from their servers, the proxy's among them. */
  env: Record<string, string>;
  servers: Record<string, ProgramOrder | { socket: string } | UrlOrder>;
}

export interface ProgramOrder {
  argv: string[];
  env: Record<string, string>;
}

export interface UrlOrder {
  url: string;
  headers: Record<string, string>;
  isSse: boolean;
}

export interface Failure {
  /** It completes "the MCP server NAME …". */
  what: string;
  /** The end of what it printed. */
  output: string;
}

/** With neither of the last two, the server has answered. */
export interface Report {
  name: string;
  isStarting?: boolean;
  failure?: Failure;
}

/** By a process's `cmdline`, also in the moment before it has taken its title. */
export function isRelay(cmdline: string): boolean {
  const marks = [RELAY_TITLE, `${MCP_DIR}/${START_SCRIPT}`, `${MCP_DIR}/${RELAY_PROGRAM}`];
  return cmdline.split('\0').some((word) => marks.includes(word));
}
