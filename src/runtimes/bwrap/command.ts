import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Env, pickEnv } from '../../base/env.ts';
import type { HostCommand, SandboxSpec } from '../runtime.ts';
import { bwrapArguments, isInMount } from './arguments.ts';
import { FILTER_FILE, filterPrefix, prepareFilter } from './filter.ts';
import { requiredProgram } from './requirements.ts';

/**
 * bubblewrap shares the command's process group, and would take the sandbox down at the first Ctrl-C. So these are
 * ignored outside and given back to the command inside.
 */
export const GROUP_SIGNALS = ['INT', 'QUIT', 'TERM'];

/** node-pty passes on no extra descriptors, so this opens them. `$0` is the run folder. */
const OUTSIDE = `trap '' ${GROUP_SIGNALS.join(' ')}
exec "$@" 3<"$0/bwrap.args" 4>"$0/bwrap.info" 5>"$0/bwrap.ready" 6>&2 7<"$0/${FILTER_FILE}" 2>"$0/bwrap.errors"`;

/** Makes the links that come before `--`, says on descriptor 5 whether the command is there, and becomes it. */
const INSIDE = `while [ "$1" != -- ]; do mkdir -p "\${1%/*}" && ln -sfnT "$2" "$1"; shift 2; done; shift
command -v -- "$1" >/dev/null || { echo missing >&5; exit 127; }
echo running >&5
exec "$@" 2>&6 5>&- 6>&- 7<&-`;

/** They steer the dynamic loader, so they must not reach the programs that run before the sandbox is entered. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH|GLIBC_|LOCPATH|NLSPATH|MALLOC_|BASH_ENV)/;

interface Surroundings {
  env: Env;
  nsenterArgs: string[];
  outerPrefix: string[];
  innerPrefix: string[];
}

/** The host command that starts the sandbox. Its options hold the environment, so they travel in a RAM file. */
export function startCommand(
  spec: SandboxSpec,
  { env, nsenterArgs, outerPrefix, innerPrefix }: Surroundings,
): HostCommand {
  const program = (name: 'nsenter' | 'bwrap' | 'env'): string => requiredProgram(name, env, [spec.dir]);
  writeFileSync(join(spec.runDir, 'bwrap.args'), `${bwrapArguments(spec).join('\0')}\0`, { mode: 0o600 });
  const links = spec.links.filter((link) => isInMount(link, spec)).flatMap(({ path, to }) => [path, to]);
  const outside = [
    ...outerPrefix,
    program('nsenter'),
    ...nsenterArgs,
    program('bwrap'),
    '--args',
    '3',
    '--info-fd',
    '4',
    ...prepareFilter(spec, 7),
  ];
  const inside = [
    ...innerPrefix,
    program('env'),
    `--default-signal=${GROUP_SIGNALS.join()}`,
    '/bin/sh',
    '-c',
    INSIDE,
    'sh',
  ];
  return {
    file: '/bin/sh',
    args: ['-c', OUTSIDE, spec.runDir, ...outside, '--', ...inside, ...links, '--', ...spec.argv],
    env: {},
    cwd: '/',
  };
}

/**
 * The host command that runs a program in a running sandbox. Only the outer user namespace has the rights to join it,
 * and would keep them, so the second step goes down into the sandbox's own and gives up everything.
 */
export function enterCommand(
  spec: SandboxSpec,
  rootPid: number,
  { env, nsenterArgs, outerPrefix, innerPrefix }: Surroundings,
  argv: string[],
): HostCommand {
  const program = (name: 'nsenter' | 'setpriv' | 'env'): string => requiredProgram(name, env, [spec.dir]);
  const capabilities = process.getuid?.() === 0 ? ['--bounding-set=-all', '--inh-caps=-all'] : [];
  const loader = Object.entries(pickEnv(spec.env, (name) => LOADER_VARIABLE.test(name)));
  // With `--target`, nsenter 2.41 joins them all in one call, which the kernel refuses before the user namespace is joined.
  const files = { mount: 'ns/mnt', pid: 'ns/pid', ipc: 'ns/ipc', uts: 'ns/uts', root: 'root', wd: 'cwd' };
  const joins = Object.entries(files).map(([option, file]) => `--${option}=/proc/${rootPid}/${file}`);
  const [file = '', ...args] = [
    ...outerPrefix,
    ...filterPrefix(spec, env),
    ...[program('nsenter'), ...nsenterArgs, ...joins],
    ...[program('nsenter'), '--preserve-credentials', '--user=/proc/1/ns/user'],
    ...[program('setpriv'), '--no-new-privs', ...capabilities],
    ...innerPrefix,
    ...[program('env'), '-C', spec.dir, ...loader.map(([name, value]) => `${name}=${value}`), ...argv],
  ];
  return { file, args, env: pickEnv(spec.env, (name) => !LOADER_VARIABLE.test(name)), cwd: '/' };
}
