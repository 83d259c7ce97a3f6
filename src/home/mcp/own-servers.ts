import { isTree, type Tree } from '../../agents/home.ts';
import type { Change } from '../../agents/tree.ts';

/** An MCP server in the user's own settings of an agent. */
export interface OwnServer {
  /** As far as it can be the name of an `[mcp.NAME]`. */
  name: string;
  /** In that agent's own keys. */
  entry: Tree;
  isEnabled: boolean;
}

const SERVER_TABLES = ['mcpServers', 'mcp_servers', 'mcp'];

/** None, unless the setting is an agent's table of servers. Vibe has a list, in which each says its name. */
export function serversIn({ path, value }: Change): OwnServer[] {
  if (path.length !== 1 || !SERVER_TABLES.includes(path[0] ?? '') || typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([key, entry]: [string, unknown]) => {
    if (!isTree(entry) || !(entry.command || entry.url || entry.httpUrl)) return [];
    const written = Array.isArray(value) && typeof entry.name === 'string' ? entry.name : key;
    const name =
      written
        .replace(/[^\w-]+/g, '-')
        .replace(/^[_-]+/, '')
        .slice(0, 40) || 'server';
    return { name, entry, isEnabled: entry.enabled !== false && entry.disabled !== true };
  });
}
