import {
  type Architecture,
  ARCHITECTURES,
  filteredArchitecture,
  REFUSED_CALLS,
  REFUSED_REQUESTS,
  unenforcedFilter,
} from '../../runtimes/linux/seccomp.ts';
import { TRAITS } from '../../runtimes/traits.ts';
import { type Check, runChecks } from './attempts.ts';
import type { Bench, Finding } from './bench.ts';
import { callProgram, i386Program } from './call-program.ts';

/** The kernel ignores this half of a request, and a filter that did not would let it through. */
const UPPER_HALF = 2 ** 32;

/** Makes each refused call for real. Only the filter's own answer counts: the kernel's would be another. */
export async function probeSystemCalls(bench: Bench): Promise<Finding[]> {
  const { runtime, syscallFilter } = bench.base;
  const architecture = filteredArchitecture();
  if (!TRAITS[runtime].filtersCalls) return unenforced("a container has its engine's own seccomp profile instead");
  if (!syscallFilter) return unenforced('the profile has syscall_filter = false');
  if (!architecture) return unenforced(unenforcedFilter(true).join());

  const groups = Object.entries(checksByGroup(architecture));
  const findings = await runChecks(
    bench,
    groups.flatMap(([, checks]) => checks),
  );
  return groups.map(([group, checks]) => {
    const own = findings.filter((finding) => checks.some(({ promise }) => promise === finding.promise));
    const failed = own.filter(({ result }) => result === 'failed');
    const seen =
      failed.length > 0
        ? failed.map(({ promise, detail }) => `${promise}: ${detail}`)
        : own.map(({ detail }) => detail);
    return {
      promise: `no ${group}`,
      result: failed.length > 0 ? 'failed' : 'enforced',
      detail: [...new Set(seen)].join(', '),
    };
  });
}

function unenforced(detail: string): Finding[] {
  return [{ promise: 'syscall_filter', result: 'unenforced', detail }];
}

function checksByGroup(architecture: Architecture): Record<string, Check[]> {
  const { ioctl } = ARCHITECTURES[architecture];
  const calls = Object.entries(REFUSED_CALLS).map(([group, members]): [string, Check[]] => [
    group,
    Object.entries<Record<Architecture, number>>(members).map(([name, numbers]) =>
      refused(name, callProgram(architecture, numbers[architecture]), /^ENOSYS$/),
    ),
  ]);
  const typing = Object.entries(REFUSED_REQUESTS).flatMap(([name, request]) => [
    refused(name, callProgram(architecture, ioctl, request), /^EPERM$/),
    refused(`${name} with high bits`, callProgram(architecture, ioctl, UPPER_HALF + request), /^EPERM$/),
  ]);
  return {
    ...Object.fromEntries(calls),
    'typing into a terminal': typing,
    // A kernel without that ABI answers with SIGSEGV. An arm64 program cannot make a 32-bit call at all.
    ...(architecture === 'x64' && { '32-bit calls': [refused('i386', i386Program(), /^SIG(SYS|SEGV)$/)] }),
  };
}

function refused(promise: string, program: Buffer, refusal: RegExp): Check {
  return { promise, attempt: { do: 'execute', program: program.toString('base64') }, works: false, refusal };
}
