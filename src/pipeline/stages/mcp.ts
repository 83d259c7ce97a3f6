import { agentOf } from '../../agents/table.ts';
import type { SignInContext } from '../credentials/sign-in.ts';
import type { Stage } from '../plan.ts';

/** Gives the profile's MCP servers to the agent that starts. A shell, a custom command and a trial get none. */
export const addMcpServers: Stage = async (plan, context: SignInContext) => {
  const agent = plan.settings.mcp.length > 0 && !context.signingIn && !plan.trialDir ? agentOf(plan) : undefined;
  return agent ? (await import('../mcp/add.ts')).addServers(plan, agent, context) : plan;
};
