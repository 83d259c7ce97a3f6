import type { Agent } from '../../agents/agent.ts';
import type { Env } from '../../base/env.ts';
import type { Config } from '../../config/config.ts';
import { resolveProfile } from '../../config/profiles.ts';
import type { RuntimeName } from '../../config/settings.ts';
import { MockModel, type Turn } from '../../mock-model/server.ts';
import { INSTRUCTION, runChecks } from './checks.ts';
import { type ClaimName, CLAIMS, type Finding, isClaimed, type Verdict } from './claims.ts';
import { pointAtMock, tomlTable } from './mock-settings.ts';
import { ScratchMachine } from './scratch-machine.ts';
import { Trial } from './trial.ts';

export interface AgentReport {
  agent: string;
  runtime: RuntimeName;
  /** False if any claim failed. */
  passed: boolean;
  findings: Finding[];
}

interface TestOptions {
  runtime?: Exclude<RuntimeName, 'host'> | 'auto';
  /** How long the agent has for each step. */
  patienceMs: number;
  onFinding?(finding: Finding): void;
}

/** Tries each claim of an agent's entry on the real program, in a session that talks to a mock model. */
export async function testAgent(agent: Agent, config: Config, env: Env, options: TestOptions): Promise<AgentReport> {
  const found = new Map<ClaimName, Finding>();
  const model = await new PromptedModel().listen();
  let machine: ScratchMachine | undefined;
  try {
    const mock = pointAtMock(agent, config.agents[agent.name] ?? {}, model.url, env);
    const sandbox = sandboxFor(agent, config, options);
    machine = new ScratchMachine(env);
    await machine.open();
    machine.writeSettings(tomlTable(['sandbox'], sandbox) + tomlTable(['agents', agent.name], mock.entry));
    const trial = new Trial(agent, model, { ...mock.env, ...machine.env }, machine.project, options.patienceMs);
    await runChecks(trial, async (claim, verdict) => {
      const finding = findingOf(claim, verdict, verdict.result === 'failed' ? await trial.screen() : null);
      found.set(claim, finding);
      options.onFinding?.(finding);
    });
    const findings = (Object.keys(CLAIMS) as ClaimName[]).map((claim) => found.get(claim) ?? untried(agent, claim));
    const passed = findings.every(({ result }) => result !== 'failed');
    return { agent: agent.name, runtime: trial.plan.runtime, passed, findings };
  } finally {
    await machine?.close();
    model.close();
  }
}

/** An agent that offers no tools has a conversation too. */
class PromptedModel extends MockModel {
  protected override isTurn(turn: Turn): boolean {
    return super.isTurn(turn) || this.turns.every(({ tools }) => tools.length === 0);
  }
}

/** The user's runtime and image, and no way out but to the mock. */
function sandboxFor({ hosts }: Agent, config: Config, options: TestOptions): object {
  const { runtime: usual, image } = resolveProfile(config, undefined).settings;
  return {
    runtime: options.runtime ?? (usual === 'host' ? 'auto' : usual),
    image,
    network: 'denied',
    denied_domains: [...hosts.model, ...hosts.signIn],
    custom_instruction: INSTRUCTION,
    hibernate_after: false,
  };
}

function findingOf(claim: ClaimName, verdict: Verdict, screen: string[] | null): Finding {
  const { text, keys } = CLAIMS[claim];
  return { claim, text, ...verdict, keys: ['failed', 'not claimed'].includes(verdict.result) ? keys : [], screen };
}

function untried(agent: Agent, claim: ClaimName): Finding {
  const verdict: Verdict = isClaimed(agent, claim)
    ? { result: 'not tried', detail: 'it needs a claim that failed' }
    : { result: 'not claimed', detail: `its entry has no ${CLAIMS[claim].keys[0]}` };
  return findingOf(claim, verdict, null);
}
