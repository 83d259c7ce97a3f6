import { execa } from 'execa';
import { chmodSync, mkdirSync, mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const PASSED_ON = ['CI', 'ONLY', 'SEED', 'ROUNDS', 'VERBOSE'];
/** What npm, apt and micromamba need to reach the package registries that this machine is set up for. */
const REGISTRY_VARIABLES =
  /^(npm_config_(registry|cafile)|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|CURL_CA_BUNDLE|(https?|no)_proxy)$/i;

/**
 * Runs one TypeScript file with a temporary HOME, a clean environment, a network of nothing but loopback, and a process
 * namespace whose end takes every leftover with it. A file named `*.online.test.ts` keeps the machine's network, to
 * install packages.
 */
export async function isolate(
  file: string,
  timeout: number,
  { args = [], live = false, env: further }: { args?: string[]; live?: boolean; env?: Record<string, string> } = {},
): Promise<{ output: string; ok: boolean }> {
  const scratch = mkdtempSync('/tmp/sandmux-test-');
  chmodSync(scratch, 0o755);
  mkdirSync(join(scratch, 'home'));
  const online = file.endsWith('.online.test.ts');
  const passed = Object.entries(process.env).filter(
    ([name]) => PASSED_ON.includes(name) || (online && REGISTRY_VARIABLES.test(name)),
  );
  const env = {
    ...Object.fromEntries(passed),
    ...(online && { npm_config_userconfig: join(homedir(), '.npmrc'), npm_config_cache: join(homedir(), '.npm') }),
    PATH: `${dirname(process.execPath)}:${SYSTEM_PATH}`,
    HOME: join(scratch, 'home'),
    SCRATCH: scratch,
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    ...further,
  };
  const [wrapper, ...wrapperArgs] = namespaces(online);
  const result = await execa(wrapper, [...wrapperArgs, process.execPath, '--import', 'tsx', file, ...args], {
    env,
    extendEnv: false,
    stdin: 'ignore',
    ...(live ? { stdout: 'inherit', stderr: 'inherit' } : { all: true }),
    reject: false,
    timeout,
    killSignal: 'SIGKILL',
  });
  await execa('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf --one-file-system "$0"', scratch], { reject: false });
  const ending = result.timedOut ? `\nStopped after ${timeout / 1000} s.` : '';
  return { output: `${result.all ?? ''}${ending}`, ok: !result.failed };
}

function namespaces(online: boolean): [string, ...string[]] {
  if (process.getuid?.() !== 0) {
    const net = online ? [] : ['--unshare-net'];
    return ['bwrap', '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent', ...net];
  }
  // Root avoids bubblewrap, whose no-new-privileges would break rootless Podman. The shell stays on to reap orphans.
  const script = `${online ? '' : 'ip link set lo up && '}"$@"; exit $?`;
  const net = online ? [] : ['--net'];
  return ['unshare', ...net, '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', script, 'sh'];
}
