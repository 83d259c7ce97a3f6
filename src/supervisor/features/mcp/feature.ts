import type { Feature } from '../../core/feature.ts';

/** Serves the agent's MCP servers. It comes after `egress`, which completes the sandbox's variables. */
export const mcp: Feature = async (session) =>
  session.plan.mcp && (await import('./serve.ts')).serveMcp(session, session.plan.mcp);
