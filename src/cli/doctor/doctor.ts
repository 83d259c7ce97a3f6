import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { dataDir, ensureRuntimeDir, stateDir } from '../../base/paths.ts';
import { inspectConfig } from '../../config/load.ts';
import { listSessions } from '../../records/list.ts';
import { readKernelFile } from '../../runtimes/linux/cgroup-places.ts';
import { type TriedTool, tryTools } from '../../sessions/try-tools.ts';
import { askTmux, tmux } from '../../tmux/tmux.ts';
import { type JsonOption, report } from '../output.ts';
import { formatTable } from '../table.ts';
import { workingDirectory } from '../working-directory.ts';
import { checkAgents } from './agents.ts';
import { check, checkVersion, type Finding, type Result } from './finding.ts';
import { checkRuntimes } from './runtimes.ts';

const MARKS: Record<Finding['status'], string> = { ok: '✓', note: '·', warning: '!', failed: '✗' };

/** Fails only for what keeps a sandboxed session from starting. */
export async function doctor(options: JsonOption): Promise<void> {
  const checks = await runChecks(process.env, workingDirectory());
  const ok = checks.every(({ status }) => status !== 'failed');
  report(options, { ok, checks }, () => formatChecks(checks));
  if (!ok) process.exitCode = 1;
}

export function formatChecks(checks: Finding[]): string {
  return formatTable(checks.flatMap(rows));
}

function rows({ name, status, detail, cure }: Finding): string[][] {
  return [[`${MARKS[status]} ${name}`, detail], ...(cure?.split('\n') ?? []).map((line) => ['', `  ${line}`])];
}

const OLDEST_TMUX = 3.2;
const GIT = { command: 'git', title: 'git', oldest: '2.38' };
const TMPFS = 0x01021994;

async function runChecks(env: Env, cwd: string): Promise<Finding[]> {
  const findings = await Promise.all([
    check('node', checkNode),
    check('tmux', () => checkTmux(env)),
    checkRuntimes(env, cwd),
    check('git', () => checkGit(env)),
    check('tools', () => checkTools(env, cwd)),
    check('settings', () => checkSettings(env, cwd)),
    check('folders', () => checkFolders(env)),
    checkLogout(env).catch(() => []),
    checkAgents(env, cwd),
  ]);
  const records = listSessions(env).problems.map((detail): Finding => ({ name: 'records', status: 'warning', detail }));
  return [...findings.flat(), ...records];
}

async function checkNode(): Promise<Result> {
  await import('node-pty').catch(() => {
    throw new SandmuxError('node-pty does not load', 'Install sandmux again with this version of Node.');
  });
  return { status: 'ok', detail: `${process.version}, and node-pty loads` };
}

async function checkTmux(env: Env): Promise<Result> {
  const detail = await tmux({ env }, ['-V']);
  if (Number(/\d+\.\d+/.exec(detail)?.[0] ?? Infinity) < OLDEST_TMUX) {
    throw new SandmuxError(`${detail} is too old`, `Install tmux ${OLDEST_TMUX} or later.`);
  }
  if ((await askTmux({ env }, ['show-options', '-sv', 'extended-keys'])) !== 'off') return { status: 'ok', detail };
  const cure = "Add to tmux.conf: set -s extended-keys on; set -as terminal-features 'xterm*:extkeys'";
  return { status: 'warning', detail: `${detail} has extended keys off, so Shift-Enter arrives as Enter`, cure };
}

async function checkGit(env: Env): Promise<Result> {
  const cure = 'Worktrees, review and undo need it: `sudo apt install git`.';
  return (await checkVersion(GIT, env)) ?? { status: 'note', detail: 'git is not on PATH', cure };
}

async function checkTools(env: Env, cwd: string): Promise<Result> {
  // The checks of the runtimes and the settings say why no sandbox starts.
  const tried = await tryTools(env, cwd).catch(() => undefined);
  if (!tried) return { status: 'note', detail: 'not tried, since no sandbox started' };
  if (tried.length === 0) return { status: 'note', detail: 'not tried, since a container has the tools of its image' };
  const broken = tried.filter(({ ok }) => !ok);
  const list = (shown: TriedTool[]): string => shown.map(({ command, detail }) => `${command} ${detail}`).join('; ');
  return broken.length === 0
    ? { status: 'ok', detail: `the same inside: ${list(tried)}` }
    : { status: 'warning', detail: list(broken), cure: 'Add the folders that it needs to `mounts` in your settings.' };
}

/** A tmux server in a login's own scope keeps the user's systemd running. One that runs under that systemd does not. */
async function checkLogout(env: Env): Promise<Finding[]> {
  const server = (await askTmux({ env }, ['display-message', '-p', '#{pid}'])) || 'self';
  const underUserManager = /\/user@\d+\.service\//.test(readKernelFile(`/proc/${server}/cgroup`));
  if (!underUserManager || existsSync(`/var/lib/systemd/linger/${userInfo().username}`)) return [];
  const detail = 'sessions end when you log out, since tmux runs under your own systemd';
  return [{ name: 'logout', status: 'note', detail, cure: 'To keep them, run: loginctl enable-linger' }];
}

function checkSettings(env: Env, cwd: string): Result {
  const { untrusted } = inspectConfig(env, cwd);
  return untrusted
    ? { status: 'warning', detail: untrusted.message, cure: untrusted.cure }
    : { status: 'ok', detail: 'valid' };
}

function checkFolders(env: Env): Result {
  for (const dir of [stateDir(env), dataDir(env)]) accessSync(nearestExisting(dir), constants.W_OK);
  const dir = ensureRuntimeDir(env);
  if (statfsSync(dir).type === TMPFS)
    return { status: 'ok', detail: `writable, with live credentials in RAM at ${dir}` };
  const cure = 'Point XDG_RUNTIME_DIR at a private folder on a RAM disk.';
  return { status: 'warning', detail: `${dir} is on a disk, so live credentials touch it while a session runs`, cure };
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}
