import { parseJson } from '../base/stored.ts';
import { tomlString } from '../base/text.ts';
import type { Switch } from './agent.ts';
import { isTree, type Tree } from './home.ts';
import { merged } from './tree.ts';

export const MCP_FORMAT_NAMES = ['claude', 'codex', 'gemini', 'opencode', 'vibe', 'copilot', 'qwen'] as const;
export type McpFormatName = (typeof MCP_FORMAT_NAMES)[number];

/** A server as an agent is told of it. */
export type AgentServer = ProgramServer | UrlServer;

interface ProgramServer {
  name: string;
  command: string;
  args: string[];
}

export interface UrlServer {
  name: string;
  url: string;
  headers: Record<string, string>;
  /** Whether it talks the older protocol, of server-sent events. */
  isSse: boolean;
  urlHoldsSecret: boolean;
}

/** How one family of agents writes down its servers. */
export interface McpFormat {
  settings(servers: AgentServer[]): Tree;
  /** How they reach an agent whose entry names no file for them. `env` is what it has so far. */
  direct?(servers: AgentServer[], env: Record<string, string>): Switch;
  /** Variables that it gets beside its servers. */
  env?: Record<string, string>;
  /** Whether its first turn waits for the servers, with no help from sandmux. */
  waits?: boolean;
  /** Why it cannot take this server. It completes "because …". */
  objection?(server: UrlServer): string | undefined;
}

/** A first `npx` or `uvx` downloads the server, which takes longer than the 10 seconds that some agents allow. */
const START_SECONDS = 60;

const NO_SSE = 'it cannot talk to a server by SSE';

export const mcpFormats: Record<McpFormatName, McpFormat> = {
  claude: {
    settings: (servers) => ({
      mcpServers: byName(servers, (server) =>
        'url' in server ? typed(server) : { type: 'stdio', command: server.command, args: server.args },
      ),
    }),
  },

  copilot: {
    settings: (servers) => ({
      mcpServers: byName(servers, (server) => ({
        ...('url' in server ? typed(server) : { type: 'local', command: server.command, args: server.args }),
        tools: ['*'],
      })),
    }),
  },

  gemini: { settings: (servers) => ({ mcpServers: byName(servers, geminiServer) }) },

  // By itself it gives a server with an address 5 seconds, and begins a turn without waiting for any.
  qwen: {
    settings: (servers) => ({
      mcpServers: byName(servers, (server) => ({ ...geminiServer(server), discoveryTimeoutMs: START_SECONDS * 1000 })),
    }),
    env: { QWEN_CODE_LEGACY_MCP_BLOCKING: '1' },
    waits: true,
  },

  codex: {
    settings: (servers) => ({
      mcp_servers: byName(servers, (server) => codexServer(server, ({ headers }) => ({ http_headers: headers }))),
    }),
    direct: codexSwitch,
    waits: true,
    objection: ({ isSse, urlHoldsSecret }) =>
      isSse ? NO_SSE : urlHoldsSecret ? 'the secret in its address would be in a command line' : undefined,
  },

  opencode: {
    settings: opencodeSettings,
    waits: true,
    direct: (servers, env) => {
      const present = parseJson(env.OPENCODE_CONFIG_CONTENT ?? '{}');
      const content = merged(isTree(present) ? present : {}, opencodeSettings(servers));
      return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(content) } };
    },
  },

  vibe: {
    settings: (servers) => ({ mcp_servers: servers.map(vibeServer) }),
    direct: (servers) => ({ env: { VIBE_MCP_SERVERS: JSON.stringify(servers.map(vibeServer)) } }),
    objection: ({ isSse }) => (isSse ? NO_SSE : undefined),
  },
};

function byName(servers: AgentServer[], write: (server: AgentServer) => Tree): Tree {
  return Object.fromEntries(servers.map((server) => [server.name, write(server)]));
}

function typed({ url, headers, isSse }: UrlServer): Tree {
  return { type: isSse ? 'sse' : 'http', url, headers };
}

function geminiServer(server: AgentServer): Tree {
  return 'url' in server
    ? { [server.isSse ? 'url' : 'httpUrl']: server.url, headers: server.headers }
    : { command: server.command, args: server.args };
}

function codexServer(server: AgentServer, headers: (server: UrlServer) => Tree): Tree {
  const own =
    'url' in server ? { url: server.url, ...headers(server) } : { command: server.command, args: server.args };
  return { ...own, startup_timeout_sec: START_SECONDS };
}

/** Headers travel in variables, to stay out of the command line. */
function codexSwitch(servers: AgentServer[]): Switch {
  const env: Record<string, string> = {};
  const inVariable = ([header, value]: [string, string]): [string, string] => {
    const variable = `SANDMUX_MCP_TOKEN_${Object.keys(env).length + 1}`;
    env[variable] = value;
    return [header, variable];
  };
  const headers = (server: UrlServer): Tree => ({
    env_http_headers: Object.fromEntries(Object.entries(server.headers).map(inVariable)),
  });
  const settings = [
    ...servers.map((server) => `mcp_servers.${server.name}=${inlineToml(codexServer(server, headers))}`),
    // The first turn then waits for the servers. `required` would do that too, but ends Codex if one of them fails.
    'mcp_optional_startup_grace_ms=0',
  ];
  return { args: settings.flatMap((setting) => ['-c', setting]), env };
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (!isTree(value)) return typeof value === 'string' ? tomlString(value) : String(value);
  const pairs = Object.entries(value).map(([name, entry]) => `${tomlString(name)}=${inlineToml(entry)}`);
  return `{${pairs.join(',')}}`;
}

function opencodeSettings(servers: AgentServer[]): Tree {
  return {
    mcp: byName(servers, (server) => ({
      ...('url' in server
        ? { type: 'remote', url: server.url, headers: server.headers }
        : { type: 'local', command: [server.command, ...server.args] }),
      enabled: true,
    })),
  };
}

function vibeServer(server: AgentServer): Tree {
  const own =
    'url' in server
      ? { transport: 'streamable-http', url: server.url, headers: server.headers }
      : { transport: 'stdio', command: server.command, args: server.args };
  return { name: server.name, ...own, startup_timeout_sec: START_SECONDS };
}
