import { randomBytes } from 'node:crypto';
import { mkdirSync, symlinkSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, SandmuxError } from '../../base/errors.ts';
import { stateDir } from '../../base/paths.ts';
import { findHostProgram } from '../../base/programs.ts';
import type { SiteEntry } from '../site.ts';

/** Where sandmux lives at the site, from the remote user's home. */
export const SITE_HOME = '.local/share/sandmux/site';

/** What sandmux needs whatever the user's configuration says. An option on the command line comes first. */
const OPTIONS = [
  ...['ForwardAgent=no', 'ForwardX11=no', 'ClearAllForwardings=yes', 'PermitLocalCommand=no'],
  ...['RemoteCommand=none', 'RequestTTY=no', 'EscapeChar=none'],
];

/** The command that runs a script of sandmux's own there. The script must have no single quote and no backslash. */
export function sshArgv({ setting, env }: SiteEntry, script: string, options: string[]): [string, ...string[]] {
  const ssh = findHostProgram('ssh', env);
  if (!ssh) throw new SandmuxError('ssh is not installed', 'Install it, as with `sudo apt install openssh-client`.');
  const flags = [...options, ...OPTIONS].flatMap((option) => ['-o', option]);
  // The remote user's shell reads this, and may be fish or csh.
  return [ssh, ...flags, '--', setting.ssh ?? '', `exec sh -c '${script}'`];
}

/**
 * The name of this machine's folder at the site, since several machines may use one account. It is kept as a link, which
 * is made in one step, so that two commands at once agree on it.
 */
export function ownFolder({ env }: SiteEntry): string {
  const file = join(stateDir(env), 'sites/id');
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    symlinkSync(randomBytes(6).toString('hex'), file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  return readlinkSync(file);
}

const NOT_SET_UP = 87;

export function serverScript(entry: SiteEntry): string {
  const start = `$HOME/${SITE_HOME}/${ownFolder(entry)}/start`;
  return `test -f "${start}" || exit ${NOT_SET_UP}; exec sh "${start}"`;
}

/** What to make of ssh's end. 255 is its own failure, and any other code the remote command's. */
export function explainSsh(
  { name, setting }: SiteEntry,
  stderr: string,
  exitCode: number | null,
): { cause: string; cure: string } {
  const setUp = `\`sandmux site setup ${name}\``;
  if (exitCode === NOT_SET_UP) return { cause: 'sandmux is not set up there', cure: `Run ${setUp}.` };
  const lines = stderr.split('\n').filter((line) => /\w/.test(line));
  const cause = lines.at(-1) ?? 'the connection has ended';
  if (exitCode !== 255) return { cause, cure: `sandmux failed there. Run ${setUp} again.` };
  const byHand = `\`ssh ${setting.ssh}\``;
  if (/host key/i.test(stderr)) return { cause, cure: `Check the host's key with ${byHand} in a terminal.` };
  if (!needsSignIn(cause)) return { cause, cure: `See whether ${byHand} works.` };
  return {
    cause,
    cure: `Add your key with \`ssh-add\`, or sign in from a terminal with \`sandmux site test ${name}\`.`,
  };
}

export function needsSignIn(cause: string): boolean {
  return /Permission denied|Host key verification failed|Too many authentication failures/.test(cause);
}
