import { findAgent } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { loadConfig } from '../../config/load.ts';
import type { RuntimeName } from '../../config/settings.ts';
import { parseDuration } from '../../config/units.ts';
import { knownAgent } from '../../config/view.ts';
import type { Finding } from '../../sessions/agent-test/claims.ts';
import { type AgentReport, testAgent } from '../../sessions/agent-test/test-agent.ts';
import { type JsonOption, note, report } from '../output.ts';
import { Progress } from '../progress.ts';
import { formatTable } from '../table.ts';
import { workingDirectory } from '../working-directory.ts';

export interface TestOptions extends JsonOption {
  runtime?: Exclude<RuntimeName, 'host'> | 'auto';
  timeout: string;
}

export async function runAgentTest(given: string | undefined, options: TestOptions): Promise<void> {
  const patienceMs = parseDuration(options.timeout, '--timeout') * 1000;
  const config = loadConfig(process.env, workingDirectory());
  const agent = findAgent(knownAgent(config, given ?? config.defaultAgent), config.agents);
  if (!agent) throw new UsageError(`there is no agent "${given}"`);
  const progress = new Progress();
  progress.show(`starting ${agent.title} with a mock model`);
  const outcome = await testAgent(agent, config, process.env, {
    runtime: options.runtime,
    patienceMs,
    onFinding: ({ text, result }) => progress.show(`${text}: ${result}`),
  }).finally(() => progress.clear());
  report(options, outcome, () => describe(agent.title, outcome));
  if (outcome.passed) return;
  note(`${agent.title} does not do all that its entry says. \`sandmux agent show ${agent.name}\` prints the entry.`);
  process.exitCode = 1;
}

function describe(title: string, { agent, runtime, findings }: AgentReport): string {
  const rows = findings.map(({ text, result, detail }) => [text, result === 'failed' ? 'FAILED' : result, detail]);
  const failures = findings.filter(({ result }) => result === 'failed').map((one) => explain(agent, one));
  return [`${title} on ${runtime}\n${formatTable([['CLAIM', 'RESULT', 'SEEN'], ...rows])}`, ...failures].join('\n\n');
}

function explain(agent: string, { text, keys, screen }: Finding): string {
  const shown = screen?.length
    ? ['Its screen was:', ...screen.map((row) => `| ${row}`.trimEnd())]
    : ['Its screen was empty.'];
  return [`Failed: ${text}. In [agents.${agent}], look at ${keys.join(', ')}.`, ...shown].join('\n');
}
