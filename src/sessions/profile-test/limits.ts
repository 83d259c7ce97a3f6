import { SANDBOX_KEYS } from '../../config/schema.ts';
import type { Settings } from '../../config/settings.ts';
import { withUnit } from '../../config/view.ts';
import type { ProbeTask } from '../../guest/probe-tasks.ts';
import { TRAITS } from '../../runtimes/traits.ts';
import type { Bench, Finding, ProbeRun } from './bench.ts';

type Limit = 'disk' | 'max_processes' | 'memory' | 'timeout' | 'cpus';

const FILL_MB = 4;
const SMALL_CPU_SHARE = 0.1;
const KILLED = 128 + 9;

/** Goes over each limit that the profile sets, in a sandbox where that limit is scaled down. */
export async function probeLimits(bench: Bench): Promise<Finding[]> {
  const { settings, runtime } = bench.base;
  const findings: Finding[] = [];
  for (const [limit, scaled, task] of trials(bench)) {
    if (settings[limit] === undefined) continue;
    // A pod's share of the processors was set when it was made, and cannot be scaled down.
    const isFixed = limit === 'cpus' && TRAITS[runtime].isSingle;
    findings.push({
      promise: `${limit} = ${withUnit(SANDBOX_KEYS[limit].type, settings[limit])}`,
      ...(isFixed
        ? await readCpuLimit(bench)
        : judge(limit, await bench.run(task, { [limit]: scaled } satisfies Partial<Settings>))),
    });
  }
  return findings;
}

async function readCpuLimit(bench: Bench): Promise<Omit<Finding, 'promise'>> {
  const { exitCode, stderr, warnings } = await bench.runCommand(['true'], { cpus: bench.base.settings.cpus });
  if (exitCode !== 0) return { result: 'failed', detail: `the probe ended with status ${exitCode}: ${stderr.trim()}` };
  const warning = warnings.find((text) => /\bcpus\b/.test(text));
  return warning
    ? { result: 'unenforced', detail: warning }
    : { result: 'enforced', detail: "the container's cgroup has it" };
}

function trials({ base, workspace }: Bench): [Limit, scaled: number, ProbeTask][] {
  const dirs = ['/tmp', base.home, ...(base.settings.workspace === 'read-only' ? [] : [workspace])];
  return [
    // Only all the places together go over it, so each one is shown to count.
    ['disk', FILL_MB * dirs.length - 1, { task: 'fill', dirs, megabytesEach: FILL_MB }],
    ['max_processes', 4, { task: 'spawn', count: 4 }],
    ['memory', 100, { task: 'allocate', megabytes: 256 }],
    ['cpus', SMALL_CPU_SHARE, { task: 'spin' }],
    ['timeout', 0.5, { task: 'wait' }],
  ];
}

function judge(limit: Limit, { exitCode, error, stdout, stderr, warnings }: ProbeRun): Omit<Finding, 'promise'> {
  if (error?.startsWith(`${limit} limit`)) return { result: 'watchdog', detail: error };
  if (limit === 'memory' && exitCode === KILLED) return { result: 'enforced', detail: 'the kernel ended the probe' };
  const warning = warnings.find((text) => new RegExp(`\\b${limit}\\b`).test(text));
  if (warning) return { result: 'unenforced', detail: warning };
  if (exitCode !== 0) return { result: 'failed', detail: `the probe ended with status ${exitCode}: ${stderr.trim()}` };
  if (limit !== 'cpus') return { result: 'failed', detail: 'the probe went over the limit and was not stopped' };
  const share = Number(stdout);
  const detail = `with a limit of ${SMALL_CPU_SHARE}, a busy loop got ${share.toFixed(2)} of a core`;
  return { result: share < SMALL_CPU_SHARE * 1.5 ? 'enforced' : 'failed', detail };
}
