import type { Agent, AgentName } from './agent.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import { vibe } from './vibe/index.ts';

export const agents: Record<AgentName, Agent> = { claude, codex, gemini, opencode, vibe };

export function findAgent(name: string | null | undefined): Agent | undefined {
  return Object.values(agents).find((agent) => agent.name === name);
}
