import { existsSync, readdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { type Env, pickEnv } from '../../base/env.ts';
import { userHome } from '../../base/paths.ts';
import { findProgram, pathDirs } from '../../base/programs.ts';
import type { SandboxSpec } from '../runtime.ts';
import { Exposure } from './exposure.ts';
import { exposeCommand, exposePathDir, exposeToolchains } from './tools.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'],
  ...['/nix/store', '/gnu/store', '/snap', '/home/linuxbrew/.linuxbrew'],
];

/** These often link into /run. */
const SYSTEM_LINKS = ['/etc/resolv.conf', '/etc/hosts', '/etc/localtime'];

const CERTIFICATES = /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/;

/** They name places of this machine, so they make sense under bubblewrap and not in an image. */
const TOOL_VARIABLES =
  /^(SHELL|USER|LOGNAME|TERMINFO(_DIRS)?|LOCALE_ARCHIVE|JAVA_HOME|GOROOT|NVM_DIR|(PY|RB|NOD)ENV_ROOT|(VOLTA|RUSTUP|PNPM)_HOME|(ASDF|MISE)_DATA_DIR)$/;

/** Root can read these without any capability. */
const ROOT_SECRETS = [
  ...['shadow', 'shadow-', 'gshadow', 'gshadow-', 'sudoers', 'sudoers.d', 'krb5.keytab', 'ssl/private'],
  ...['wireguard', 'NetworkManager/system-connections'],
].map((name) => join('/etc', name));

/** What a bubblewrap sandbox sees of this machine, all of it read-only: the system and the user's tools. */
export function hostView(spec: SandboxSpec, env: Env): Partial<SandboxSpec> {
  const inside = {
    ...pickEnv(env, (name) => TOOL_VARIABLES.test(name) || CERTIFICATES.test(name)),
    PATH: pathDirs(env).join(':') || '/usr/local/bin:/usr/bin:/bin',
    ...spec.env,
  };
  const exposure = new Exposure(spec);
  for (const path of SYSTEM) exposure.add(path);
  const system = exposure.snapshot();
  for (const path of SYSTEM_LINKS) exposure.add(path);
  exposure.addLinksTo(userHome(env));
  for (const dir of pathDirs(env)) exposePathDir(exposure, dir, system);
  exposeToolchains(exposure, env);
  const command = findProgram(spec.argv[0] ?? '', inside, spec.dir);
  if (command) exposeCommand(exposure, command);
  for (const path of new Set(Object.values(pickEnv(env, (name) => CERTIFICATES.test(name))))) {
    if (isAbsolute(path)) exposure.add(path);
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
