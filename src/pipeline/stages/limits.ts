import { NO_LIMITS } from '../../limits/limits.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { type Stage, withWarnings } from '../plan.ts';

/** Anything in a sandbox can pass for a part of an MCP server, so what is not counted has a bound. */
const PROCESSES_PER_SERVER = 16;

/** Sets the profile's limits. The runtime warns of those that it cannot enforce on this machine. */
export const planLimits: Stage = (plan) => {
  const { disk, memory, cpus, max_processes, timeout, max_tokens, max_cost } = plan.settings;
  const limits = {
    diskMb: disk ?? null,
    memoryMb: memory ?? null,
    cpus: cpus ?? null,
    maxProcesses: max_processes ?? null,
    timeoutSeconds: timeout ?? null,
    maxTokens: max_tokens ?? null,
    maxCostUsd: max_cost ?? null,
    ...(plan.mcp && max_processes && { serverProcesses: PROCESSES_PER_SERVER * plan.mcp.servers.length }),
  };
  if (isSandboxed(plan)) return { ...plan, limits };
  const hasAny = Object.values(limits).some((limit) => limit !== null);
  const warnings = hasAny ? [`the limits of profile ${plan.profile} are not enforced on the host`] : [];
  return withWarnings({ ...plan, limits: NO_LIMITS }, ...warnings);
};
