import type { Agent } from '../../agents/agent.ts';
import { SandmuxError } from '../../base/errors.ts';
import { findServer } from '../../config/mcp.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { usersVariables } from '../credentials/users-part.ts';
import { withDefaultEnv } from '../credentials/variables.ts';
import { withHomePlan } from '../home-files.ts';
import { type Context, type Plan, withMounts, withWarnings } from '../plan.ts';
import { formatOf, withServers } from './give.ts';
import { mcpFolder } from './plan.ts';
import { type Addition, ServerPlanner } from './servers.ts';

/** A server that this launch cannot have is named in a warning, and the agent starts without it. */
export async function addServers(start: Plan, agent: Agent, context: Context): Promise<Plan> {
  const settings = new Map(start.settings.mcp.map((name) => findServer(start.declaredServers ?? {}, name)));
  const format = formatOf(agent, start);
  if (!format) {
    const names = [...settings.keys()].join(', ');
    const where = agent.entry.mcp_file ? ' on the host' : '';
    return withWarnings(start, `${agent.title} cannot be given MCP servers${where}, so it starts without ${names}`);
  }
  const planner = new ServerPlanner(start, context.env, (await usersVariables(context)).sources);
  const additions: Addition[] = [];
  let plan = start;
  for (const [name, setting] of settings) {
    try {
      const addition = planner.planServer(name, setting);
      const objection = addition.server.place === 'url' && format.objection?.(addition.server);
      if (objection) throw new SandmuxError(objection);
      additions.push(addition);
      plan = withWarnings(plan, ...addition.warnings);
    } catch (error) {
      if (!(error instanceof SandmuxError)) throw error;
      const sentence = `${agent.title} starts without the MCP server ${name}, because ${error.message}.`;
      plan = withWarnings(plan, error.cure ? `${sentence} ${error.cure}` : sentence);
    }
  }
  if (additions.length === 0) return plan;
  const servers = additions.map(({ server }) => server);
  const mcp = { servers, secrets: additions.flatMap(({ secrets }) => secrets), agentWaits: format.waits };
  plan = withSandboxParts(withDefaultEnv({ ...plan, mcp }, format.env), additions, planner.salt);
  return withServers(plan, agent, format, servers);
}

function withSandboxParts(start: Plan, additions: Addition[], salt: string): Plan {
  if (!isSandboxed(start)) return start;
  const { outside, inside } = mcpFolder(start);
  const grants = additions.flatMap((addition) => addition.grants);
  const { broker = { salt, grants: [], signIns: [], certificateFiles: [] } } = start;
  const programs = additions.flatMap(({ server }) => (server.place === 'sandbox' ? server.argv.slice(0, 1) : []));
  const lending = grants.length > 0 ? { broker: { ...broker, grants: [...broker.grants, ...grants] } } : {};
  const plan = withMounts({ ...start, programs, ...lending }, { source: outside, target: inside, writable: false });
  return withHomePlan(plan, { secrets: [...(plan.homePlan?.secrets ?? []), ...(plan.mcp?.secrets ?? [])] });
}
