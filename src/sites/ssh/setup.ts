import { SandmuxError } from '../../base/errors.ts';
import { run } from '../../base/run.ts';
import { printable } from '../../base/text.ts';
import { machineId } from '../paths.ts';
import { packProgram } from '../program.ts';
import { VERSION } from '../protocol.ts';
import type { SetupOptions, SiteEntry, SiteFinding } from '../site.ts';
import { explainSsh, signIn, SITE_HOME, sshArgv, unattended, unattendedEnv } from './command.ts';
import { INSTALL_SCRIPT, KILLED_AT_LOGOUT, NO_NODE } from './install-script.ts';

/** Copies this version into the remote user's home, beside the earlier ones, which running sessions still use. */
export async function setUpHost(entry: SiteEntry, { onProgress, prompter }: SetupOptions): Promise<SiteFinding[]> {
  const { archive, digest } = await packProgram(entry.env, { 'install.sh': INSTALL_SCRIPT });
  onProgress(`copying sandmux ${VERSION} to ${entry.setting.ssh}`);
  const version = `"$HOME/${SITE_HOME}/versions/${VERSION}-${digest}"`;
  const install = `sh ${version}/install.sh ${machineId(entry.env)}`;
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
