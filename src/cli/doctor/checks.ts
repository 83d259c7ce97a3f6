import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { agents } from '../../agents/table.ts';
import type { Env } from '../../base/env.ts';
import { describeError, SandmuxError } from '../../base/errors.ts';
import { dataDir, ensureRuntimeDir, expandHome, stateDir } from '../../base/paths.ts';
import { findProgram } from '../../base/programs.ts';
import { inspectConfig } from '../../config/load.ts';
import { listSessions } from '../../records/list.ts';
import { loadRuntime, SANDBOX_RUNTIMES } from '../../runtimes/table.ts';
import { askTmux, tmux } from '../../tmux/tmux.ts';

export interface Finding {
  name: string;
  /** `note` is something optional that is missing. */
  status: 'ok' | 'note' | 'warning' | 'failed';
  detail: string;
  cure?: string;
}

type Result = Omit<Finding, 'name'>;

const OLDEST_TMUX = 3.2;
const TMPFS = 0x01021994;

export async function runChecks(env: Env, cwd: string): Promise<Finding[]> {
  const findings = await Promise.all([
    check('node', checkNode),
    check('tmux', () => checkTmux(env)),
    checkRuntimes(env),
    check('git', () => checkProgram('git', env, 'Worktrees, review and undo need it: `sudo apt install git`.')),
    check('settings', () => checkSettings(env, cwd)),
    check('folders', () => checkFolders(env)),
    ...Object.values(agents).map(({ name, command, install }) =>
      check(name, () => checkProgram(configuredCommand(env, cwd, name) ?? command, env, `To use it: ${install}`)),
    ),
  ]);
  const records = listSessions(env).problems.map((detail): Finding => ({ name: 'records', status: 'warning', detail }));
  return [...findings.flat(), ...records];
}

async function check(name: string, work: () => Result | Promise<Result>): Promise<Finding> {
  try {
    return { name, ...(await work()) };
  } catch (error) {
    const [detail = '', ...cure] = describeError(error).split('\n');
    return { name, status: 'failed', detail, cure: cure.map((line) => line.trim()).join('\n') || undefined };
  }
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

async function checkRuntimes(env: Env): Promise<Finding[]> {
  const problems = await Promise.all(SANDBOX_RUNTIMES.map(async (name) => (await loadRuntime(name)).problem(env)));
  const chosen = problems.indexOf(undefined);
  return SANDBOX_RUNTIMES.map((name, index) => {
    const problem = problems[index];
    if (!problem) return { name, status: 'ok', detail: index === chosen ? 'works, and `auto` takes it' : 'works' };
    return { name, status: chosen < 0 ? 'failed' : 'note', detail: problem.message, cure: problem.cure };
  });
}

function checkProgram(command: string, env: Env, cure: string): Result {
  const file = findProgram(expandHome(command, env), env);
  return file ? { status: 'ok', detail: file } : { status: 'note', detail: `${command} is not on PATH`, cure };
}

function configuredCommand(env: Env, cwd: string, agent: string): string | undefined {
  try {
    return inspectConfig(env, cwd).config.agents[agent]?.command;
  } catch {
    // The check of the settings reports it.
    return undefined;
  }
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
