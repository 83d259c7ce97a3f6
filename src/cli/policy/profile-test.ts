import { UsageError } from '../../base/errors.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import type { Finding } from '../../sessions/profile-test/bench.ts';
import { probeProfile } from '../../sessions/profile-test/probe-profile.ts';
import { note, report, warn } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';
import { formatTable } from '../table.ts';
import type { ProfileTestOptions } from './options.ts';

const RUNTIMES = ['auto', 'bwrap', 'podman', 'docker', 'host'] as const;
const RESULTS: Record<Finding['result'], string> = {
  enforced: 'enforced',
  watchdog: 'enforced by the watchdog',
  unenforced: 'not enforced here',
  failed: 'FAILED',
};

export async function testProfile(profile: string | undefined, options: ProfileTestOptions): Promise<void> {
  const request = { command: ['node'], dir: process.cwd(), profile, runtime: readRuntime(options.runtime) };
  const outcome = await probeProfile({ request, env: process.env, prompter: terminalPrompter(), purpose: 'inline' });
  for (const warning of outcome.warnings) warn(warning);
  report(options, outcome, () => formatProfileTest(outcome));
  if (outcome.passed) return;
  note(`profile ${outcome.profile} does not keep its promises on this machine. \`sandmux doctor\` may say why.`);
  process.exitCode = 1;
}

export function formatProfileTest(outcome: { profile: string; runtime: string; findings: Finding[] }): string {
  const rows = outcome.findings.map(({ promise, result, detail }) => [promise, RESULTS[result], detail]);
  return `Profile ${outcome.profile} on ${outcome.runtime}\n${formatTable([['PROMISE', 'RESULT', 'SEEN'], ...rows])}`;
}

function readRuntime(text: string | undefined): LaunchRequest['runtime'] {
  const runtime = RUNTIMES.find((name) => name === text?.toLowerCase());
  if (runtime || text === undefined) return runtime;
  throw new UsageError(`--runtime is ${JSON.stringify(text)}`, 'The choices are auto, bwrap, podman and docker.');
}
