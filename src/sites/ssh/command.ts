import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { ensureRuntimeDir } from '../../base/paths.ts';
import { findHostProgram } from '../../base/programs.ts';
import type { Prompter } from '../../base/prompter.ts';
import { linkDir, machineId } from '../paths.ts';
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

/** `BatchMode` does not reach a jump host's ssh, which could open a dialog for each attempt. */
export function unattendedEnv({ env }: SiteEntry): Env {
  return { ...env, SSH_ASKPASS_REQUIRE: 'never' };
}

/** For a connection that must ask nothing. It goes through the one that the user has signed in to, if there is one. */
export function unattended(entry: SiteEntry): string[] {
  const shared = existsSync(sharedSocket(entry)) ? [controlPath(entry)] : [];
  // As a master it would take the user's own later connections down with it.
  return ['BatchMode=yes', 'ConnectTimeout=10', 'ControlMaster=no', ...shared];
}

/** Connects on the user's terminal, where ssh can ask for a password or about a host key, and keeps that connection. */
export async function signIn(entry: SiteEntry, prompter: Prompter, problem: string): Promise<boolean> {
  if (!needsSignIn(problem)) return false;
  ensureRuntimeDir(entry.env);
  mkdirSync(linkDir(entry.env, entry.name), { recursive: true, mode: 0o700 });
  rmSync(sharedSocket(entry), { force: true });
  const master = ['ControlMaster=yes', controlPath(entry), 'ControlPersist=120', 'ServerAliveInterval=10'];
  const [ssh, ...args] = sshArgv(entry, 'true', master);
  const { run } = await import('../../base/run.ts');
  return !(await prompter.lendTerminal(() => run(ssh, args, { env: entry.env, stdio: 'inherit' }))).failed;
}

function sharedSocket({ env, name }: SiteEntry): string {
  return join(linkDir(env, name), 'ssh');
}

function controlPath(entry: SiteEntry): string {
  return `ControlPath="${sharedSocket(entry).replaceAll('%', '%%')}"`;
}

const NOT_SET_UP = 87;

export function serverScript(entry: SiteEntry): string {
  const start = `$HOME/${SITE_HOME}/${machineId(entry.env)}/start`;
  return `test -f "${start}" || exit ${NOT_SET_UP}; exec sh "${start}"`;
}

/** What to make of ssh's end. 255 is its own failure, and any other code the remote command's. */
export function explainSsh(
  { name, setting }: SiteEntry,
  stderr: string,
  exitCode: number | null,
): { cause: string; cure: string; isRefusal?: boolean } {
  const setUp = `\`sandmux site setup ${name}\``;
  if (exitCode === NOT_SET_UP) return { cause: 'sandmux is not set up there', cure: `Run ${setUp}.` };
  const lines = stderr.split('\n').filter((line) => /\w/.test(line));
  const cause = lines.at(-1) ?? 'the connection has ended';
  if (exitCode !== 255) return { cause, cure: `sandmux failed there. Run ${setUp} again.` };
  if (/Could not resolve hostname [^\s:]+:\d+:/.test(cause)) {
    const cure = `With a port it is a URL: \`sandmux config set sites.${name}.ssh ssh://${setting.ssh}\`.`;
    return { cause, cure };
  }
  const byHand = `\`ssh ${setting.ssh}\``;
  if (!needsSignIn(stderr)) return { cause, cure: `See whether ${byHand} works.` };
  const cure = /host key/i.test(stderr)
    ? `Check the host's key with ${byHand} in a terminal.`
    : `Add your key with \`ssh-add\`, or sign in from a terminal with \`sandmux site test ${name}\`.`;
  // After a jump host's refusal, the last line only says that the connection has closed.
  return { cause: lines.findLast(needsSignIn) ?? cause, cure, isRefusal: true };
}

function needsSignIn(cause: string): boolean {
  return /Permission denied \(|Host key verification failed|Too many authentication failures/.test(cause);
}
