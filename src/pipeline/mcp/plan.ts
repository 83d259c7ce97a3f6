import { join } from 'node:path';
import type { UrlServer } from '../../agents/mcp-formats.ts';
import { MCP_DIR, type ProgramOrder } from '../../guest/mcp/protocol.ts';
import type { SandboxSpec } from '../../runtimes/runtime.ts';
import { isSandboxed } from '../../runtimes/traits.ts';

/** The MCP servers that a launch gives its agent. It holds secrets. */
export interface McpPlan {
  servers: PlannedServer[];
  /** The real values among the servers' variables and headers that look like secrets. */
  secrets: string[];
  /** Whether the agent holds its first turn for them by itself. */
  agentWaits?: boolean;
}

export type PlannedServer = ProgramServer | (UrlServer & { place: 'url' });

export interface ProgramServer extends ProgramOrder {
  name: string;
  place: 'sandbox' | 'host';
}

/** In the run folder. */
export const MCP_FOLDER = 'mcp';

/** The folder of the relay and its files, on the host and as the agent sees it. */
export function mcpFolder(spec: Pick<SandboxSpec, 'runDir' | 'runtime'>): { outside: string; inside: string } {
  const outside = join(spec.runDir, MCP_FOLDER);
  return { outside, inside: isSandboxed(spec) ? MCP_DIR : outside };
}
