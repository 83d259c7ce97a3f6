import type { Agent } from './agent.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import type { AgentSettings, AgentTable } from './entry.ts';
import { makeAgent } from './from-entry/agent.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';
import type { Quirks } from './quirks.ts';
import { qwen } from './qwen/index.ts';
import { SHIPPED } from './shipped.ts';
import { vibe } from './vibe/index.ts';

const QUIRKS = new Map<string, Quirks>(Object.entries({ claude, codex, gemini, opencode, vibe, copilot, qwen, pi }));

/** The built-in agents as they are shipped. What starts or follows a session uses `agentOf` instead. */
export const agents = Object.fromEntries(
  Object.keys(SHIPPED).map((name) => [name, makeAgent(name, {}, QUIRKS.get(name))]),
) as Record<string, Agent> & Record<'claude' | 'codex' | 'gemini' | 'opencode' | 'vibe', Agent>;

const made = new WeakMap<AgentSettings, Agent>();

/** An agent with what the settings say of it. Without them, only a built-in one is found. */
export function findAgent(name: string | null | undefined, table: AgentTable = {}): Agent | undefined {
  if (!name) return undefined;
  const settings = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!settings) return Object.hasOwn(agents, name) ? agents[name] : undefined;
  const agent = made.get(settings) ?? makeAgent(name, settings, QUIRKS.get(settings.base ?? name));
  made.set(settings, agent);
  return agent;
}

/** The agent that a plan starts, or another by its name, as the settings were when the plan was made. */
export function agentOf(
  plan: { agent?: string | null; agentSettings?: AgentTable },
  name = plan.agent,
): Agent | undefined {
  return findAgent(name, plan.agentSettings);
}

/** The agents that are set up in a plan's sandbox. */
export function agentsIn(plan: { agents: string[]; agentSettings?: AgentTable }): Agent[] {
  return plan.agents.flatMap((name) => findAgent(name, plan.agentSettings) ?? []);
}

/** The built-in agents, then those that the settings define. */
export function agentsOf({ agents: table = {} }: { agents?: AgentTable } = {}): Agent[] {
  return [...new Set([...Object.keys(agents), ...Object.keys(table)])].flatMap((name) => findAgent(name, table) ?? []);
}
