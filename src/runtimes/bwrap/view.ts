import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Env, pickEnv } from '../../base/env.ts';
import { userHome } from '../../base/paths.ts';
import { findProgram, pathDirs } from '../../base/programs.ts';
import { trustedRealPath, writablePlaces } from '../../base/writable-places.ts';
import { toolPaths, toolVariables } from '../../tools/installations.ts';
import type { SandboxSpec } from '../runtime.ts';
import { Exposure } from './exposure.ts';
import { exposeCommand, exposeOwnNode, exposePathDir } from './tools.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'],
  ...['/nix/store', '/gnu/store', '/snap', '/home/linuxbrew/.linuxbrew'],
  // openSUSE's /etc/ssl leads here.
  '/var/lib/ca-certificates',
];

const USUAL_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

/** These often link into /run. */
const SYSTEM_LINKS = ['/etc/resolv.conf', '/etc/hosts', '/etc/localtime'];

/** They name places of this machine, so they make sense under bubblewrap and not in an image. */
const MACHINE_VARIABLES = /^(SHELL|USER|LOGNAME|TERMINFO(_DIRS)?|LOCALE_ARCHIVE)$/;

/** Root can read these without any capability. */
const ROOT_SECRETS = [
  ...['shadow', 'shadow-', 'gshadow', 'gshadow-', 'sudoers', 'sudoers.d', 'krb5.keytab', 'ssl/private'],
  ...['wireguard', 'NetworkManager/system-connections'],
].map((name) => join('/etc', name));

/** What a bubblewrap sandbox sees of this machine, all of it read-only: the system and the user's tools. */
export function hostView(spec: SandboxSpec, env: Env): Partial<SandboxSpec> {
  const path = pathDirs(env);
  const inside = {
    ...pickEnv(env, (name) => MACHINE_VARIABLES.test(name)),
    ...toolVariables(env),
    PATH: [...new Set([...(path.length > 0 ? path : USUAL_PATH), ...(spec.extraPath ?? [])])].join(':'),
    ...spec.env,
  };
  const exposure = new Exposure(spec);
  for (const folder of SYSTEM) exposure.add(folder);
  const system = exposure.snapshot();
  for (const link of SYSTEM_LINKS) exposure.add(link);
  exposure.addLinksTo(userHome(env));
  for (const dir of path) exposePathDir(exposure, dir, system);
  exposeOwnNode(exposure);
  const writable = writablePlaces(spec, env);
  for (const place of toolPaths(env, spec.dir)) {
    if (!system(place) && existsSync(place) && trustedRealPath(place, writable)) exposure.add(place);
  }
  const command = findProgram(spec.argv[0] ?? '', inside, spec.dir);
  if (command) exposeCommand(exposure, command);
  for (const name of spec.programs ?? []) {
    const program = findProgram(name, inside, spec.dir);
    if (program && trustedRealPath(program, writable)) exposeCommand(exposure, program);
  }
  return {
    env: inside,
    // The plan's own mounts come last, so a `rw` mount can free a folder on PATH.
    mounts: [...exposure.mounts(), ...spec.mounts],
    links: [...exposure.links(), ...spec.links],
    hidden: [...spec.hidden, ...(process.getuid?.() === 0 ? rootSecrets() : [])],
  };
}

function rootSecrets(): string[] {
  const hostKeys = existsSync('/etc/ssh') ? readdirSync('/etc/ssh').filter((name) => name.endsWith('_key')) : [];
  return [...ROOT_SECRETS, ...hostKeys.map((name) => join('/etc/ssh', name))].filter((path) => existsSync(path));
}
