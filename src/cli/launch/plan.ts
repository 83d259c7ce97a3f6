import { quote } from 'shell-quote';
import { agentOf } from '../../agents/table.ts';
import { findProgram } from '../../base/programs.ts';
import { planLaunch } from '../../pipeline/pipeline.ts';
import { type Plan, withWarnings } from '../../pipeline/plan.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { type PlanSummary, summarise } from '../../pipeline/summary.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { dollars } from '../../usage/spent.ts';
import { type JsonOption, report, warn } from '../output.ts';
import { formatTable } from '../table.ts';

const MAX_ARGUMENT_SHOWN = 60;

export async function showPlan(request: LaunchRequest, options: JsonOption): Promise<void> {
  const summary = summarise(withMissingAgent(await planLaunch({ request, env: process.env, purpose: 'preview' })));
  report(options, summary, () => describe(summary));
  if (!options.json) for (const warning of summary.warnings) warn(warning);
}

/** A launch finds this out from inside the sandbox. A plan can only look from outside. */
function withMissingAgent(plan: Plan): Plan {
  const agent = agentOf(plan);
  if (!agent || plan.image || findProgram(plan.argv[0] ?? '', plan.env, plan.dir)) return plan;
  return withWarnings(
    plan,
    `${plan.argv[0]} is not on PATH${agent.install ? `; install it with \`${agent.install}\`` : ''}`,
  );
}

function describe(plan: PlanSummary): string {
  const isHost = !isSandboxed(plan);
  const sections: Record<string, string[]> = {
    agent: [plan.agent ?? 'none'],
    profile: [plan.profile],
    runtime: [isHost ? 'host (no sandbox)' : (plan.runtimeReason ?? plan.runtime)],
    image: plan.image ? [plan.image] : [],
    directory: [plan.dir],
    command: [
      plan.argv
        .map(shorten)
        .map((word) => (/^[\w=,:@%+./-]+$/.test(word) ? word : quote([word])))
        .join(' '),
    ],
    instruction: plan.instruction?.trimEnd().split('\n') ?? ['none'],
    network: describeNetwork(plan.network),
    'hidden keys': plan.hiddenKeys.map(
      ({ name, hosts, requests }) =>
        `${name} for ${hosts.join(', ') || 'no host'}${requests ? `: ${requests.join(', ')}` : ''}`,
    ),
    'MCP servers': plan.mcp.map(({ name, place }) => `${name} (${place})`),
    limits: [describeLimits(plan.limits)],
    mounts: plan.mounts.map(
      ({ source, target, writable }) =>
        `${writable ? 'rw' : 'ro'}  ${target}${source === target ? '' : `  from ${source}`}`,
    ),
    hidden: plan.hidden,
    variables: isHost ? ['all of yours'] : Object.entries(plan.env).map(([name, value]) => `${name}=${value}`),
    'left out': plan.leftOut,
  };
  return formatTable(
    Object.entries(sections).flatMap(([title, lines]) => lines.map((line, index) => [index === 0 ? title : '', line])),
  );
}

function describeNetwork({ mode, allowedDomains, allowedPorts, hostPorts }: PlanSummary['network']): string[] {
  if (mode === 'open') return ["open: it shares the host's network, with the host's loopback"];
  const lists = { hosts: allowedDomains, 'further ports': allowedPorts, "ports of the host's loopback": hostPorts };
  const filled = Object.entries(lists).filter(([, list]) => list.length > 0);
  const meaning = mode === 'public' ? 'public: any public host, but not this machine or its local network' : mode;
  return [meaning, ...filled.map(([title, list]) => `${title}: ${list.join(', ')}`)];
}

function describeLimits(limits: PlanSummary['limits']): string {
  const { diskMb, memoryMb, cpus, maxProcesses, timeoutSeconds, maxTokens, maxCostUsd } = limits;
  const parts = [
    diskMb && `${diskMb} MB of disk`,
    memoryMb && `${memoryMb} MB of memory`,
    cpus && `${cpus} CPUs`,
    maxProcesses && `${maxProcesses} processes`,
    timeoutSeconds && `${timeoutSeconds} s`,
    maxTokens && `${maxTokens} tokens`,
    maxCostUsd && dollars(maxCostUsd),
  ];
  return parts.filter(Boolean).join(', ') || 'none';
}

function shorten(argument: string): string {
  const [line = ''] = argument.split('\n');
  return line === argument && line.length <= MAX_ARGUMENT_SHOWN ? argument : `${line.slice(0, MAX_ARGUMENT_SHOWN)}…`;
}
