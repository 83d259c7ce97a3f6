import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import { shippedEntry } from '../../agents/shipped.ts';
import { agentsOf, findAgent } from '../../agents/table.ts';
import { UsageError } from '../../base/errors.ts';
import { expandHome, newSessionId, realPath, runDirOf } from '../../base/paths.ts';
import { type Config, loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import type { RuntimeName, Settings } from '../../config/settings.ts';
import { knownAgent } from '../../config/view.ts';
import { findProject } from '../../git/core/project.ts';
import { NO_LIMITS } from '../../limits/limits.ts';
import { loadRuntime, resolveRuntime } from '../../runtimes/table.ts';
import { misplacedOptions, unusedImage } from '../launch-warnings.ts';
import type { Context, Plan } from '../plan.ts';
import type { LaunchRequest } from '../request.ts';
import { shellArgv } from '../shell.ts';

/** The first stage: reads the settings as they are now, lays the flags on top, and picks the command and runtime. */
export async function planFromSettings(context: Context): Promise<Plan> {
  const { request, env } = context;
  const dir = existingDir(request.dir);
  const project = findProject(dir);
  const config = context.config ?? loadConfig(env, dir);
  const profile = resolveProfile(config, request.profile);
  const settings = withFlags(profile.settings, request);
  const chosen = await resolveRuntime(settings.runtime, env);
  const runtime = chosen.name;
  const id = context.id ?? newSessionId();
  const command = commandOf(context, config, settings, runtime);
  return {
    id,
    ...command,
    agentSettings: config.agents,
    profile: profile.name,
    settings,
    declaredServers: Object.fromEntries(config.mcp),
    notifyCommand: config.notifyCommand,
    worktreeDir: config.worktreeDir && realPath(resolve(expandHome(config.worktreeDir, env))),
    project,
    runtime,
    runtimeReason: chosen.reason,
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
      ...command.warnings,
      ...(chosen.passedOver && chosen.reason ? [chosen.reason] : []),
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

/** A request for a sandbox like a session's names that session's runtime, which may be one that only its site has. */
export function askedRuntime({ runtime }: LaunchRequest, settings: Settings): Settings['runtime'] {
  return runtime === 'pod' ? 'auto' : (runtime ?? settings.runtime);
}

function withFlags(settings: Settings, request: LaunchRequest): Settings {
  return {
    ...settings,
    runtime: askedRuntime(request, settings),
    credentials: request.credentials ?? settings.credentials,
    custom_instruction: instructionOf(settings, request),
    // A commit would reach the user's repository, which is no part of the copy.
    git: settings.workspace === 'throwaway' ? 'read-only' : settings.git,
    env: [...settings.env, ...(request.env ?? [])],
    mounts: [...settings.mounts, ...(request.mount ?? [])],
  };
}

/** `--instruction` takes the place of `custom_instruction`, and `--no-instruction` of the extra ones too. */
function instructionOf(settings: Settings, { instruction }: LaunchRequest): string | undefined {
  if (instruction === false) return undefined;
  const parts = [instruction ?? settings.custom_instruction, ...settings.extra_instructions];
  return parts.filter(Boolean).join('\n\n') || undefined;
}

function commandOf(
  { request, env }: Context,
  config: Config,
  settings: Settings,
  runtime: RuntimeName,
): Pick<Plan, 'agent' | 'agents' | 'argv' | 'ownArgsAt' | 'hasOwnCommand' | 'warnings'> {
  const named = request.command[0] !== undefined && !request.command[0].startsWith('-');
  const [program = '', ...args] = named ? request.command : [config.defaultAgent, ...request.command];
  const agent = findAgent(basename(program), config.agents);
  const further = settings.agents.flatMap((name) => findAgent(knownAgent(config, name), config.agents) ?? []);
  const setUp = sideBySide([...(agent ? [agent] : []), ...further]);
  if (request.shell) {
    const argv = shellArgv(runtime, env);
    const { agents } = named ? setUp : sideBySide([...further, ...agentsOf(config)]);
    return { ...setUp, agent: null, agents, argv, ownArgsAt: argv.length };
  }
  if (!agent) return { ...setUp, agent: null, argv: [program, ...args], ownArgsAt: 1 };
  const { subcommand = [], args: configured = [] } = agent.entry;
  const start = [program === agent.name ? expandHome(agent.command, env) : program, ...subcommand];
  const usual = shippedEntry(agent.name).command;
  const hasOwnCommand = program === agent.name && usual !== undefined && agent.command !== usual;
  const argv = [...start, ...configured, ...args];
  return { ...setUp, agent: agent.name, argv, ownArgsAt: start.length, hasOwnCommand };
}

/** Variants of one agent have the same files and variables, so a sandbox can hold only the first. */
function sideBySide(wanted: Agent[]): Pick<Plan, 'agents' | 'warnings'> {
  const [kept, warnings]: [Agent[], string[]] = [[], []];
  for (const agent of new Set(wanted)) {
    const { stateDir } = agent.home;
    const rival = kept.find(({ base, home }) => base === agent.base || (stateDir && home.stateDir === stateDir));
    if (rival) warnings.push(`${agent.name} is not set up in this sandbox, because ${rival.name} uses the same files`);
    else kept.push(agent);
  }
  return { agents: kept.map(({ name }) => name), warnings };
}
