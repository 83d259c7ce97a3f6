import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { packageRoot } from '../../base/paths.ts';
import { findHostProgram } from '../../base/programs.ts';
import { run } from '../../base/run.ts';
import { printable } from '../../base/text.ts';
import { VERSION } from '../protocol.ts';
import type { SetupOptions, SiteEntry, SiteFinding } from '../site.ts';
import { explainSsh, ownFolder, signIn, SITE_HOME, sshArgv, unattended, unattendedEnv } from './command.ts';
import { INSTALL_SCRIPT, KILLED_AT_LOGOUT, NO_NODE } from './install-script.ts';

const OWN_FILES = ['dist', 'package.json', 'sandbox.toml', 'src/agents/agents.toml'];
const PTY_FILES = ['package.json', 'LICENSE', 'lib', 'prebuilds'];
const NOT_NEEDED = /\/(dist\/cache|prebuilds\/win32-\w+)$/;

/** Copies this version into the remote user's home, beside the earlier ones, which running sessions still use. */
export async function setUpHost(entry: SiteEntry, { onProgress, prompter }: SetupOptions): Promise<SiteFinding[]> {
  const { archive, digest } = await packProgram(entry.env);
  onProgress(`copying sandmux ${VERSION} to ${entry.setting.ssh}`);
  const version = `"$HOME/${SITE_HOME}/versions/${VERSION}-${digest}"`;
  const install = `sh ${version}/install.sh ${ownFolder(entry)}`;
  const script = [
    `set -e; umask 077; mkdir -p ${version}.$$; tar -xzf - -C ${version}.$$`,
    `if test -d ${version}; then rm -rf ${version}.$$; else mv ${version}.$$ ${version}; fi`,
    `exec ${install}`,
  ].join('; ');
  const copy = async (): Promise<{ exitCode: number | null; stdout: string; stderr: string }> => {
    const [ssh, ...args] = sshArgv(entry, script, unattended(entry));
    const { exitCode = null, stdout, stderr } = await run(ssh, args, { env: unattendedEnv(entry), input: archive });
    return { exitCode, stdout, stderr };
  };
  const first = await copy();
  const hasSignedIn = first.exitCode === 255 && prompter && (await signIn(entry, prompter, first.stderr));
  const { exitCode, stdout, stderr } = hasSignedIn ? await copy() : first;
  if (stdout.includes(KILLED_AT_LOGOUT)) {
    const cure = 'Run `loginctl enable-linger` there, and then this again.';
    return [
      { level: 'problem', text: 'the host ends all processes of a login with it, so no session would last', cure },
    ];
  }
  if (exitCode === 0) return [{ level: 'ok', text: `sandmux ${VERSION} is in ~/${SITE_HOME}` }];
  if (exitCode === NO_NODE) {
    const cure = 'Install it there, for all users or with a version manager such as nvm, and run this again.';
    return [{ level: 'problem', text: 'the host has no Node.js of version 20.19 or later', cure }];
  }
  const { cause, cure } = explainSsh(entry, printable(stderr.replaceAll('\r', '')), exitCode);
  const ownCure = 'Check that the home there is writable and has room, and that tar and gzip are installed.';
  throw new SandmuxError(`${entry.name} could not be set up: ${cause}`, exitCode === 255 ? cure : ownCure);
}

/** The package and node-pty, which has a binary for each system. The other libraries are in the bundles. */
async function packProgram(env: Env): Promise<{ archive: Uint8Array; digest: string }> {
  const tar = findHostProgram('tar', env);
  if (!tar) throw new SandmuxError('tar is not installed', 'Install it, as with `sudo apt install tar`.');
  const pty = dirname(createRequire(import.meta.url).resolve('node-pty/package.json'));
  const staging = mkdtempSync(join(tmpdir(), 'sandmux-site-'));
  try {
    const options = { recursive: true, dereference: true, filter: (path: string) => !NOT_NEEDED.test(path) };
    for (const file of OWN_FILES) cpSync(join(packageRoot, file), join(staging, file), options);
    for (const file of PTY_FILES.filter((name) => existsSync(join(pty, name)))) {
      cpSync(join(pty, file), join(staging, 'node_modules/node-pty', file), options);
    }
    writeFileSync(join(staging, 'install.sh'), INSTALL_SCRIPT);
    const packed = await run(tar, ['-czf', '-', '.'], {
      ...{ env: { ...env, COPYFILE_DISABLE: '1' }, cwd: staging },
      ...({ encoding: 'buffer', stripFinalNewline: false } as const),
    });
    if (packed.failed) throw new SandmuxError(`tar failed: ${Buffer.from(packed.stderr).toString().trim()}`);
    return { archive: packed.stdout, digest: digestOf(staging) };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function digestOf(folder: string): string {
  const hash = createHash('sha256');
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    hash.update(entry.name).update(entry.isDirectory() ? digestOf(path) : readFileSync(path));
  }
  return hash.digest('hex').slice(0, 12);
}
