import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import type { Attempt, AttemptResults } from '../../guest/probe-tasks.ts';
import type { Bench, Finding } from './bench.ts';

/** A promise that one attempt from inside can try. */
export interface Check {
  promise: string;
  attempt: Attempt;
  /** Whether the attempt should work. */
  works: boolean;
  /** For what should not work: the only errors that show the promise at work. Absent means any. */
  refusal?: RegExp;
  /** For what leaves a mark on the host: whether it did. It is believed over what the probe says. */
  happened?(): boolean;
}

/** Makes all the attempts in one sandbox. */
export async function runChecks(
  bench: Bench,
  checks: Check[],
  changes: Partial<Settings> = {},
  env: Env = {},
): Promise<Finding[]> {
  const attempts = Object.fromEntries(checks.map(({ promise, attempt }) => [promise, attempt]));
  const { exitCode, stdout, stderr } = await bench.run({ task: 'attempt', attempts }, changes, env);
  if (exitCode !== 0) {
    throw new SandmuxError(
      `the probe ended with status ${exitCode}: ${stderr.trim()}`,
      'It needs Node 20 or later on PATH inside the sandbox.',
    );
  }
  const results = JSON.parse(stdout) as AttemptResults;
  return checks.map((check) => judge(check, results[check.promise] ?? null));
}

function judge({ promise, works, refusal, happened }: Check, error: string | null): Finding {
  const worked = happened?.() ?? error === null;
  const kept = works ? worked && error === null : !worked && (refusal?.test(error ?? '') ?? true);
  const withoutError = worked ? 'it worked' : 'nothing reached the host';
  return { promise, result: kept ? 'enforced' : 'failed', detail: error?.split(': ')[0] ?? withoutError };
}
