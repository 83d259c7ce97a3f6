import { join } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import { type AgentServer, type McpFormat, type McpFormatName, mcpFormats } from '../../agents/mcp-formats.ts';
import { fill, fillEnv } from '../../agents/templates.ts';
import { merged } from '../../agents/tree.ts';
import { START_SCRIPT } from '../../guest/mcp/protocol.ts';
import { withSecrets } from '../credentials/variables.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { type Plan, withArgs, withEnv } from '../plan.ts';
import { MCP_FOLDER, mcpFolder, type PlannedServer } from './plan.ts';

/** Absent where this launch has no way to tell the agent of a server. */
export function formatOf({ entry }: Agent, { homePlan }: Plan): McpFormat | undefined {
  const format = mcpFormats[(entry.mcp_format ?? 'claude') as McpFormatName];
  const hasWay = (entry.mcp_file && homePlan) || takesFile(entry) || format.direct;
  return hasWay ? format : undefined;
}

/** Tells the agent of the servers, for this session only: in a settings file in RAM, or by its arguments and variables. */
export async function withServers(
  plan: Plan,
  agent: Agent,
  format: McpFormat,
  planned: PlannedServer[],
): Promise<Plan> {
  const { entry } = agent;
  const { inside } = mcpFolder(plan);
  const servers = planned.map((server): AgentServer => {
    const { name } = server;
    return server.place === 'url' ? server : { name, command: '/bin/sh', args: [join(inside, START_SCRIPT), name] };
  });
  const settings = format.settings(servers);
  const { formatSettings } = await import('../../home/settings-file.ts');

  if (entry.mcp_file && plan.homePlan) {
    const [path, overlays] = [entry.mcp_file, plan.homePlan.settings];
    if (path in agent.home.settings)
      return withHomePlan(plan, { settings: { ...overlays, [path]: merged(overlays[path] ?? {}, settings) } });
    return withHomeFile(plan, path, formatSettings(path, settings));
  }
  if (takesFile(entry)) {
    const name = 'mcp_servers' in settings ? 'agent.toml' : 'agent.json';
    const runFiles = [...plan.runFiles, { path: join(MCP_FOLDER, name), content: formatSettings(name, settings) }];
    const values = { file: join(inside, name), home: plan.home, dir: plan.dir };
    const given = withEnv({ ...plan, runFiles }, fillEnv(entry.mcp_env ?? [], values));
    return withArgs(given, fill(entry.mcp_args ?? [], values));
  }
  const { args, env = {} } = format.direct?.(servers, plan.env) ?? {};
  return withArgs(withSecrets(withEnv(plan, env), env), args);
}

function takesFile({ mcp_args = [], mcp_env = [] }: Agent['entry']): boolean {
  return mcp_args.length + mcp_env.length > 0;
}
