import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { findHostProgram } from '../../base/programs.ts';
import { call, spawn } from '../../base/spawn.ts';
import type { KernelLimits } from '../../limits/limits.ts';
import { CGROUP_ROOT, type Controller, readKernelFile } from './cgroup-places.ts';
import { type CgroupSet, scopeProperties } from './cgroup-settings.ts';

/** The systemd that makes cgroups for this user: their own instance, or for root the system's. */
interface ServiceManager {
  /** The controllers that it can give a unit. */
  controllers: string[];
  flag: '--user' | '--system';
  /** The option with which `busctl` reaches it from any environment. */
  bus: string;
  env: Env;
}

/**
 * A user may not move a process out of an ssh login's cgroup, but systemd does it on request. The request comes from
 * the process itself, since `systemd-run` would expand each `$` in the command.
 */
const JOIN_SCOPE = `"$1" "$2" call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager \\
  AttachProcessesToUnit ssau "$3" '' 1 $$ || exit 125; shift 3; exec "$@"`;

/** There is one only under cgroup v2, and only where process ids mean the same to it as to us. */
export function findServiceManager(env: Env): ServiceManager | undefined {
  if (readKernelFile('/proc/1/comm') !== 'systemd\n') return undefined;
  const uid = process.getuid?.();
  const group = uid === 0 ? '' : `user.slice/user-${uid}.slice/user@${uid}.service`;
  const controllers = readKernelFile(join(CGROUP_ROOT, group, 'cgroup.controllers')).match(/\S+/g);
  const socket = uid === 0 ? '/run/dbus/system_bus_socket' : `/run/user/${uid}/bus`;
  if (!controllers || !existsSync(socket)) return undefined;
  return {
    controllers,
    flag: uid === 0 ? '--system' : '--user',
    bus: `--address=unix:path=${socket}`,
    env: { PATH: env.PATH, XDG_RUNTIME_DIR: `/run/user/${uid}` },
  };
}

/** Has systemd make a scope with these limits. It lasts while it has a process, so nothing is left after a kill. */
export async function openScope(
  { flag, bus, env }: ServiceManager,
  name: string,
  controllers: Controller[],
  limits: KernelLimits,
): Promise<CgroupSet> {
  const program = (command: string): string => findHostProgram(command, {}) ?? findHostProgram(command, env) ?? command;
  const properties = (values: KernelLimits): string[] => controllers.flatMap((each) => scopeProperties(each, values));
  // A restart keeps the session's id, while its last scope may still be there.
  const unit = `${name}-${process.pid}.scope`;
  const options = ['Delegate=yes', ...properties(limits)].map((property) => `--property=${property}`);
  const args = [
    flag,
    '--scope',
    '--quiet',
    '--collect',
    `--unit=${unit}`,
    '--description=A sandmux session',
    ...options,
  ];
  const holder = spawn(program('systemd-run'), [...args, '/bin/sh', '-c', 'echo; read _'], {
    env,
    cwd: '/',
    detached: true,
  });
  let said = '';
  holder.stderr.on('data', (data: Buffer) => (said += data.toString()));
  await new Promise((resolve, reject) => {
    holder.stdout.once('data', resolve);
    holder.on('error', reject).on('close', () => reject(new Error(said.trim())));
  });
  return {
    controllers,
    joinPrefix: ['/bin/sh', '-c', JOIN_SCOPE, 'sandmux', program('busctl'), bus, unit],
    async setLimits(raised) {
      const command = [flag, 'set-property', '--runtime', unit, ...properties(raised)];
      const { ok, output } = await call(program('systemctl'), command, env);
      if (!ok) throw new Error(output);
    },
    release: async () => void holder.stdin.destroy(),
  };
}
