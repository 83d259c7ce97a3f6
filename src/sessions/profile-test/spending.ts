import type { Feature } from '../../supervisor/core/feature.ts';
import { NOTHING_SPENT } from '../../usage/spent.ts';
import type { Bench, Finding } from './bench.ts';

/** No model is asked, so the use is made up. What is tried is that the watchdog acts on it. */
const overspend: Feature = ({ events }) => {
  const spend = (): boolean => events.emit('spent', { ...NOTHING_SPENT, outputTokens: 2, costUsd: 2 });
  events.once('started', () => setImmediate(spend));
};

export async function probeSpending(bench: Bench): Promise<Finding[]> {
  const { settings } = bench.base;
  const findings: Finding[] = [];
  for (const limit of ['max_tokens', 'max_cost'] as const) {
    if (settings[limit] === undefined) continue;
    const promise = `${limit} = ${settings[limit]}`;
    const { error } = await bench.runCommand(['sleep', '10'], { [limit]: 1 }, [overspend]);
    const scope = [
      'with made-up use',
      settings.hide_keys ? 'counts requests with a hidden key' : 'counts only what the agent writes in its transcript',
      ...(limit === 'max_cost' ? ['needs a known price'] : []),
    ];
    findings.push(
      error?.startsWith(`${limit} limit`)
        ? { promise, result: 'watchdog', detail: scope.join('; ') }
        : { promise, result: 'failed', detail: 'the probe went over the limit and was not stopped' },
    );
  }
  return findings;
}
