import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { AGENT_NAMES, type AgentName } from '../../agents/agent.ts';
import { findAgent } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { expandHome, newSessionId, realPath, runDirOf } from '../../base/paths.ts';
import { type Config, loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import type { RuntimeName, Settings } from '../../config/settings.ts';
import { findProject } from '../../git/core/project.ts';
import { NO_LIMITS } from '../../limits/limits.ts';
import { chooseRuntime, loadRuntime } from '../../runtimes/table.ts';
import { misplacedOptions, unusedImage } from '../launch-warnings.ts';
import type { Context, Plan } from '../plan.ts';
import type { LaunchRequest } from '../request.ts';
import { shellArgv } from '../shell.ts';

/** The first stage: reads the settings as they are now, lays the flags on top, and picks the command and runtime. */
export async function planFromSettings(context: Context): Promise<Plan> {
  const { request, env } = context;
  const dir = existingDir(request.dir);
  const project = findProject(dir);
  const config = loadConfig(env, dir);
  const profile = resolveProfile(config, request.profile);
  const settings = withFlags(profile.settings, request);
  const chosen = settings.runtime === 'auto' ? await chooseRuntime(env) : undefined;
  const runtime = chosen?.name ?? (settings.runtime as RuntimeName);
  const id = context.id ?? newSessionId();
  const command = commandOf(context, config, settings, runtime);
  return {
    id,
    ...command,
    profile: profile.name,
    settings,
    notifyCommand: config.notifyCommand,
    worktreeDir: config.worktreeDir && realPath(resolve(expandHome(config.worktreeDir, env))),
    project,
    runtime,
    runtimeReason: chosen?.reason,
    image: null,
    dir,
    home: (await loadRuntime(runtime)).home(env),
    runDir: runDirOf(env, id),
    env: {},
    secretNames: [],
    mounts: [],
    hidden: [],
    links: [],
    runFiles: [],
    network: { mode: 'open', bridgedPorts: [], publishedPorts: [], allowedDomains: [], allowedPorts: [] },
    limits: NO_LIMITS,
    syscallFilter: settings.syscall_filter,
    instruction: null,
    leftOut: [],
    warnings: [
      ...profile.warnings,
      ...(chosen?.passedOver ? [chosen.reason] : []),
      ...unusedImage(settings, runtime),
      ...(command.agent ? misplacedOptions(request.command, config) : []),
    ],
  };
}

function existingDir(path: string): string {
  const dir = realPath(path);
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return dir;
  throw new UsageError(`${path} is not a directory`, 'Create it, or choose another with --dir.');
}

function withFlags(settings: Settings, request: LaunchRequest): Settings {
  return {
    ...settings,
    runtime: request.runtime ?? settings.runtime,
    credentials: request.credentials ?? settings.credentials,
    custom_instruction: (request.instruction ?? settings.custom_instruction) || undefined,
    // A commit would reach the user's repository, which is no part of the copy.
    git: settings.workspace === 'throwaway' ? 'read-only' : settings.git,
    env: [...settings.env, ...(request.env ?? [])],
    mounts: [...settings.mounts, ...(request.mount ?? [])],
  };
}

function commandOf(
  { request, env }: Context,
  config: Config,
  settings: Settings,
  runtime: RuntimeName,
): Pick<Plan, 'agent' | 'agents' | 'argv' | 'ownArgsAt' | 'hasOwnCommand'> {
  const named = request.command[0] !== undefined && !request.command[0].startsWith('-');
  const [program = '', ...args] = named ? request.command : [config.defaultAgent, ...request.command];
  const agent = findAgent(basename(program));
  const further = settings.agents.flatMap((name) => findAgent(name)?.name ?? []);
  const agents: AgentName[] = [...new Set([...(agent ? [agent.name] : []), ...further])];
  if (request.shell) {
    const argv = shellArgv(runtime, env);
    return { agent: null, agents: named ? agents : [...AGENT_NAMES], argv, ownArgsAt: argv.length };
  }
  if (!agent) return { agent: null, agents, argv: [program, ...args], ownArgsAt: 1 };
  const configured = config.agents[agent.name];
  const file = program === agent.name ? expandHome(configured?.command ?? agent.command, env) : program;
  const hasOwnCommand = program === agent.name && file !== agent.command;
  return { agent: agent.name, agents, argv: [file, ...(configured?.args ?? []), ...args], ownArgsAt: 1, hasOwnCommand };
}
