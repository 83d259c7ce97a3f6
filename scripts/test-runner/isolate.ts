import { execa } from 'execa';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ROOT } from '../../fixtures/current-linux/paths.ts';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const PASSED_ON = ['CI', 'ONLY', 'SEED', 'ROUNDS', 'VERBOSE'];
/** What npm, apt and micromamba need to reach the package registries that this machine is set up for. */
const REGISTRY_VARIABLES =
  /^(npm_config_(registry|cafile)|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|CURL_CA_BUNDLE|(https?|no)_proxy)$/i;

/** Not `nobody`, since in a user namespace every file of root's seems to be nobody's. */
const TESTER_UID = 54321;
/** Where the tester sees root's checkout, which may lie in a private folder. One path for all keeps tsx's cache warm. */
const TESTER_CHECKOUT = '/tmp/sandmux-checkout';

export const isSystemTest = (file: string): boolean => file.endsWith('.system.test.ts');

interface Options {
  args?: string[];
  live?: boolean;
  env?: Record<string, string>;
  /** Whether root stays root, as it does for system tests. Otherwise the file runs as an ordinary user. */
  asRoot?: boolean;
  /** Runs it among the programs of Debian 13, as every `*.debian13.system.test.ts` is. That needs root. */
  onDebian13?: boolean;
}

/**
 * Runs one TypeScript file with a temporary HOME, a clean environment, a network of nothing but loopback, and a process
 * namespace whose end takes every leftover with it. A file named `*.online.system.test.ts` keeps the machine's
 * network, to install packages.
 */
export async function isolate(
  file: string,
  timeout: number,
  {
    args = [],
    live = false,
    env: further,
    asRoot = isSystemTest(file),
    onDebian13 = file.includes('.debian13.'),
  }: Options = {},
): Promise<{ output: string; ok: boolean }> {
  const scratch = mkdtempSync('/tmp/sandmux-test-');
  chmodSync(scratch, 0o755);
  mkdirSync(join(scratch, 'home'));
  const online = file.endsWith('.online.system.test.ts');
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
  const namespaces =
    process.getuid?.() !== 0 ? userNamespaces(online) : asRoot ? rootNamespaces(online) : asTester(scratch);
  const enterRoot: Wrapper = ['unshare', '--mount', 'sh', 'fixtures/current-linux/enter.sh', ROOT, process.execPath];
  const [wrapper, ...wrapperArgs]: Wrapper = onDebian13 ? [...enterRoot, ...namespaces] : namespaces;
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
  if (asRoot) await removeCgroups(basename(scratch));
  const ending = result.timedOut ? `\nStopped after ${timeout / 1000} s.` : '';
  return { output: `${result.all ?? ''}${ending}`, ok: !result.failed };
}

/** No namespace takes cgroups with it, so a test names its own after its folder. A killed one takes a moment to empty. */
async function removeCgroups(name: string): Promise<void> {
  const script = `for dir in /sys/fs/cgroup/"$0" /sys/fs/cgroup/*/"$0"; do
    while [ -d "$dir" ] && ! find "$dir" -depth -type d -delete; do sleep 0.1; done
  done`;
  await execa('sh', ['-c', script, name], { timeout: 60_000 });
}

type Wrapper = [string, ...string[]];

function userNamespaces(online: boolean): Wrapper {
  const bwrap: Wrapper = ['bwrap', '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
  return online ? bwrap : [...bwrap, '--unshare-net', '--cap-add', 'ALL', 'sh', 'scripts/test-runner/enter.sh'];
}

/** Root runs the tests as a contributor does, through an account that exists only in the file's mount namespace. */
function asTester(scratch: string): Wrapper {
  const account = `tester:x:${TESTER_UID}:${TESTER_UID}::/nonexistent:/bin/sh\n`;
  writeFileSync(join(scratch, 'passwd'), readFileSync('/etc/passwd', 'utf8') + account);
  for (const dir of [scratch, join(scratch, 'home')]) chownSync(dir, TESTER_UID, TESTER_UID);
  const script = `mount --bind "$SCRATCH/passwd" /etc/passwd; mkdir -p "$0"; mount --rbind . "$0"; cd "$0"; exec "$@"`;
  const become = ['setpriv', `--reuid=${TESTER_UID}`, `--regid=${TESTER_UID}`, '--clear-groups'];
  return ['unshare', '--mount', 'sh', '-ec', script, TESTER_CHECKOUT, ...become, ...userNamespaces(false)];
}

function rootNamespaces(online: boolean): Wrapper {
  // Root avoids bubblewrap, whose no-new-privileges would break rootless Podman. The shell stays on to reap orphans.
  const script = `${online ? '' : 'ip link set lo up && '}"$@"; exit $?`;
  const net = online ? [] : ['--net'];
  return ['unshare', ...net, '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', script, 'sh'];
}
