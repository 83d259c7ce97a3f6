import { SandmuxError } from '../../base/errors.ts';
import type { Prompter } from '../../base/prompter.ts';
import type { RuntimeName } from '../../config/settings.ts';
import { planTrusted } from '../../pipeline/pipeline.ts';
import type { Context, Plan } from '../../pipeline/plan.ts';
import { isSandboxed, TRAITS } from '../../runtimes/traits.ts';
import { Bench, type Finding } from './bench.ts';
import { probeFiles } from './files.ts';
import { probeKeys } from './keys.ts';
import { probeLimits } from './limits.ts';
import { probeNetwork } from './network.ts';
import { placeInPod, probePod } from './pod.ts';
import { probePublicNetwork } from './public-network.ts';
import { probeSpending } from './spending.ts';
import { probeSystemCalls } from './system-calls.ts';

interface ProfileReport {
  profile: string;
  runtime: RuntimeName;
  /** False if any promise failed. */
  passed: boolean;
  findings: Finding[];
  warnings: string[];
}

const LATER_PROBES: [promise: string, probe: (bench: Bench) => Promise<Finding[]>][] = [
  ['system calls are filtered', probeSystemCalls],
  ['the network policy holds', probeNetwork],
  ['keys are hidden', probeKeys],
  ['only public hosts are reached', probePublicNetwork],
  ['the limits hold', probeLimits],
  ['the spending limits hold', probeSpending],
];

/** The others need a server on the host's loopback, or a filter of sandmux's own. */
const LATER_PROBES_IN_POD = LATER_PROBES.filter(([, probe]) => probe === probeLimits);

/** Tries each promise of a profile from inside real sandboxes. */
export async function probeProfile({
  prompter,
  ...context
}: Context & { prompter?: Prompter }): Promise<ProfileReport> {
  const base = await planTrusted(context, prompter);
  const { profile, runtime, warnings } = base;
  if (!isSandboxed(base)) {
    throw new SandmuxError(
      `on the host nothing is isolated, so no promise of profile ${profile} holds`,
      'Choose a sandbox with --runtime.',
    );
  }
  const { isSingle } = TRAITS[runtime];
  const bench = new Bench(base, context, isSingle && placeInPod(context));
  try {
    // Where no sandbox starts at all, that is the error. A later failure must not hide what has been found.
    const findings = await (isSingle ? probePod : probeFiles)(bench);
    for (const [promise, probe] of isSingle ? LATER_PROBES_IN_POD : LATER_PROBES) {
      const untried = ({ message }: Error): Finding[] => [{ promise, result: 'failed', detail: message }];
      findings.push(...(await probe(bench).catch(untried)));
    }
    findings.push(...toolFindings(base));
    return { profile, runtime, passed: findings.every(({ result }) => result !== 'failed'), findings, warnings };
  } finally {
    bench.close();
  }
}

function toolFindings({ settings }: Plan): Finding[] {
  if (settings.disallowed_tools.length === 0) return [];
  const promise = `no ${settings.disallowed_tools.join(', ')} tool`;
  return [{ promise, result: 'unenforced', detail: 'it is a setting of the agent, not of the sandbox' }];
}
