import type { Agent } from '../../agents/agent.ts';
import { agentsOf } from '../../agents/table.ts';
import type { Env } from '../../base/env.ts';
import { inspectConfig } from '../../config/load.ts';
import { isNewer, programOf, versionOf } from '../../sessions/agent-test/installed.ts';
import { check, type Finding, type Result } from './finding.ts';

export function checkAgents(env: Env, cwd: string): Promise<Finding[]> {
  return Promise.all(knownAgents(env, cwd).map((agent) => check(agent.name, () => checkAgent(agent, env, cwd))));
}

async function checkAgent(agent: Agent, env: Env, cwd: string): Promise<Result> {
  const { name, command, install, entry } = agent;
  const file = programOf(agent, env);
  if (!file) return { status: 'note', detail: `${command} is not on PATH`, cure: install && `To use it: ${install}` };
  const tested = entry.tested_version;
  // The checks of the runtimes and the settings say why no sandbox starts.
  const version = tested && (await versionOf(file, env, cwd).catch(() => undefined));
  if (!version || !isNewer(version, tested)) return { status: 'ok', detail: file };
  return {
    status: 'note',
    detail: `${file} is ${version}, and its entry was tested on ${tested}`,
    cure: `To see whether the entry still holds: sandmux agent test ${name}`,
  };
}

function knownAgents(env: Env, cwd: string): Agent[] {
  try {
    return agentsOf(inspectConfig(env, cwd).config);
  } catch {
    // The check of the settings reports it.
    return agentsOf();
  }
}
