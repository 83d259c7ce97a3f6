import { readFileSync } from 'node:fs';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import { call } from '../../base/spawn.ts';

const PACKAGES = { bwrap: 'bubblewrap', nsenter: 'util-linux', setpriv: 'util-linux', env: 'coreutils' };

/** Kernel switches that can forbid user namespaces, each with the value that does. */
const SWITCHES = {
  'kernel/apparmor_restrict_unprivileged_userns': '1',
  'kernel/unprivileged_userns_clone': '0',
  'user/max_user_namespaces': '0',
};

export function requiredProgram(name: keyof typeof PACKAGES, env: Env, workspaces: string[] = []): string {
  // Ubuntu's own `env`, from uutils, has no `--default-signal`. It keeps GNU's under this name.
  const gnu = name === 'env' ? findHostProgram('gnuenv', {}) : undefined;
  if (gnu) return gnu;
  // The others also run inside, where only the system's own folders are sure to be.
  const file = findHostProgram(name, name === 'bwrap' ? env : {}, workspaces) ?? findHostProgram(name, env, workspaces);
  if (file) return file;
  const cure = `Install the package ${PACKAGES[name]}, as with \`sudo apt install ${PACKAGES[name]}\`.`;
  throw new SandmuxError(`${name === 'bwrap' ? 'bubblewrap' : name} is not installed`, cure);
}

export async function bwrapProblem(env: Env, { quick = false } = {}): Promise<SandmuxError | undefined> {
  if (process.platform !== 'linux') return new SandmuxError('bubblewrap needs Linux', 'Use Podman or Docker here.');
  try {
    const bwrap = requiredProgram('bwrap', env);
    requiredProgram('nsenter', env);
    // A trial costs 10 ms, so a launch makes one only where there is reason to doubt.
    if (!quick || isRestricted() || !bwrap.startsWith('/usr/')) await trial(bwrap, requiredProgram('env', env));
    return undefined;
  } catch (error) {
    if (error instanceof SandmuxError) return error;
    throw error;
  }
}

/** Turns what bubblewrap printed into a cause and a cure. */
export function startFailure(output: string): SandmuxError {
  const said = output.trim().split('\n').slice(-3).join('; ') || 'it gave no reason';
  return new SandmuxError(`bubblewrap could not make the sandbox: ${said}`, cureFor(output));
}

function cureFor(output: string): string {
  if (/RTM_NEWADDR|uid map/.test(output)) {
    return 'AppArmor may forbid it user namespaces, as on Ubuntu 24.04. See "Ubuntu" in docs/troubleshooting.md.';
  }
  if (/namespace/i.test(output)) {
    return 'Allow user namespaces (sysctl user.max_user_namespaces), or use --runtime podman or --runtime docker.';
  }
  if (/default-signal/.test(output))
    return 'Install GNU coreutils 8.31 or later. On Ubuntu the package is gnu-coreutils.';
  if (/Can't (create|mkdir).*Read-only/.test(output))
    return 'A mount cannot add a path to a read-only folder such as /usr or /opt. Give it one such as /cache.';
  return 'Check the mounts that `sandmux plan` shows, and run `sandmux doctor`.';
}

function isRestricted(): boolean {
  return Object.entries(SWITCHES).some(([name, forbidding]) => {
    try {
      return readFileSync(`/proc/sys/${name}`, 'latin1').trim() === forbidding;
    } catch {
      return false;
    }
  });
}

async function trial(bwrap: string, envProgram: string): Promise<void> {
  const args = ['--unshare-all', '--unshare-user', '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev'];
  const { ok, output } = await call(bwrap, [...args, envProgram, '--default-signal=INT'], {});
  if (!ok) throw startFailure(output);
}
