import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import { ARCHITECTURES, filteredArchitecture, seccompFilter } from '../linux/seccomp.ts';
import type { SandboxSpec } from '../runtime.ts';
import { requiredProgram } from './requirements.ts';

/** In the run folder. */
export const FILTER_FILE = 'bwrap.seccomp';

/** Takes the number of `prctl`, the filter's file and a command. 38 is PR_SET_NO_NEW_PRIVS, and 22 PR_SET_SECCOMP. */
const PERL_LOADER = `my ($prctl, $path) = splice @ARGV, 0, 2;
delete $ENV{PERL_BADLANG};
open my $file, '<:raw', $path or die "$path: $!\\n";
my $filter = do { local $/; <$file> };
syscall(0 + $prctl, 38, 1, 0, 0, 0) == 0 && syscall(0 + $prctl, 22, 2, pack('S x6 P', length($filter) / 8, $filter)) == 0
  or die "the system call filter was not loaded: $!\\n";
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n"`;

/** Writes the system call filter, and gives the options with which bubblewrap reads it from this descriptor. */
export function prepareFilter({ syscallFilter, runDir }: SandboxSpec, descriptor: number): string[] {
  const architecture = syscallFilter ? filteredArchitecture() : undefined;
  // The start command opens the file either way.
  writeFileSync(join(runDir, FILTER_FILE), architecture ? seccompFilter(architecture) : '', { mode: 0o600 });
  return architecture ? ['--seccomp', String(descriptor)] : [];
}

/**
 * Goes before a command that joins a running sandbox. A filter belongs to a process and not to a namespace, so it is
 * loaded again, and before the sandbox can see that process and take it over with a debugger.
 */
export function filterPrefix({ syscallFilter, runDir, dir }: SandboxSpec, env: Env): string[] {
  const architecture = syscallFilter ? filteredArchitecture() : undefined;
  if (!architecture) return [];
  const file = join(runDir, FILTER_FILE);
  const setpriv = requiredProgram('setpriv', env, [dir]);
  if (readFileSync(setpriv).includes('seccomp-filter')) return [setpriv, '--no-new-privs', '--seccomp-filter', file];
  const perl = findHostProgram('perl', {}, [dir]);
  if (!perl) {
    throw new SandmuxError(
      'entering a sandbox with syscall_filter needs util-linux 2.40 or Perl, and this machine has neither',
      'Install the package perl, or set syscall_filter = false and restart the session.',
    );
  }
  // It runs on the host with the sandbox's variables. -t makes it ignore PERL5OPT and PERL5LIB, and -X keeps that quiet.
  const quietPerl = [requiredProgram('env', env, [dir]), 'PERL_BADLANG=0', perl, '-t', '-X', '-C0'];
  return [...quietPerl, '-e', PERL_LOADER, String(ARCHITECTURES[architecture].prctl), file];
}
