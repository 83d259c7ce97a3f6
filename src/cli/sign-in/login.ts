import { existsSync, mkdtempSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Agent, AgentName } from '../../agents/agent.ts';
import { findAgent } from '../../agents/table.ts';
import type { Env } from '../../base/env.ts';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { realPath, shortenHome } from '../../base/paths.ts';
import { agentNames } from '../../config/agents.ts';
import { inspectConfig, loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { suggest } from '../../config/suggest.ts';
import { envFiles } from '../../credentials/env-files.ts';
import { DEFAULT_SET, listSets, storeFile, writeSignIn } from '../../credentials/sets.ts';
import { withKeyUnsealed } from '../../credentials/unseal.ts';
import { findProject } from '../../git/core/project.ts';
import { withSignInLock } from '../../home/shared-file.ts';
import type { SignInContext } from '../../pipeline/credentials/sign-in.ts';
import { planLaunch } from '../../pipeline/pipeline.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { type Collected, collectSignIn } from '../../supervisor/features/home/collect-sign-in.ts';
import { runInline } from '../../supervisor/inline.ts';
import { type JsonOption, note, report } from '../output.ts';

export interface LoginOptions extends JsonOption, Pick<LaunchRequest, 'credentials' | 'profile' | 'runtime'> {}

/** Runs the agent's own flow in a sandbox with an empty workspace and a throwaway home, and saves what it leaves. */
export async function login(name: AgentName, options: LoginOptions): Promise<void> {
  const { env } = process;
  const agent = namedAgent(name, env);
  refuseWithoutFlow(agent);
  const set = setName(env, options);
  const store = storeFile(env, set, agent.signIn.owner);
  refuseWithoutTerminal(agent);
  const needs = describeNeeds(agent, env);
  if (needs) note(needs);
  const dir = mkdtempSync(join(tmpdir(), 'sandmux-login-'));
  try {
    const signIn = await runFlow(agent, await planFlow(agent, dir, options, env), env, options);
    await withSignInLock(store, env, () => writeSignIn(store, withKeyUnsealed(agent, signIn)));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
  const use = set === DEFAULT_SET ? 'New sessions will use it.' : `Use it with --credentials ${set}.`;
  report(
    options,
    { agent: name, credentials: set, file: store },
    () => `Saved ${agent.title}'s sign-in as "${set}". ${use}`,
  );
}

/** It signs in outside any project, so only the user's own agents count. */
function namedAgent(name: string, env: Env): Agent {
  const { config } = inspectConfig(env);
  const agent = findAgent(name, config.agents);
  if (agent) return agent;
  throw new UsageError(`your own settings have no agent "${name}"`, suggest(name, agentNames(config)));
}

function refuseWithoutFlow({ name, entry, signIn: { login, signsIn, keyVariables } }: Agent): void {
  if (login.args.length > 0 && (signsIn > 0 || login.token)) return;
  const file = shortenHome(envFiles(process.env)[0], process.env);
  const cures = [
    ...keyVariables.slice(0, 1).map((variable) => `Put ${variable} in ${file}.`),
    ...(entry.login_args && signsIn > 0
      ? []
      : [`If it has a sign-in, set login_args and credential_files under [agents.${name}].`]),
  ];
  throw new UsageError(`sandmux knows no way to sign ${name} in`, cures.join(' '));
}

function refuseWithoutTerminal({ name, signIn }: Agent): void {
  const { isatty } = process.getBuiltinModule('node:tty');
  if (signIn.login.asksNothing || (isatty(0) && isatty(1))) return;
  throw new UsageError(
    `signing ${name} in takes a terminal`,
    `Run \`sandmux login ${name}\` in one${signIn.keyVariables[0] ? `, or set ${signIn.keyVariables[0]} instead` : ''}.`,
  );
}

function describeNeeds({ signIn: { login, keyVariables } }: Agent, env: Env): string | undefined {
  const file = shortenHome(envFiles(env)[0], env);
  return login.needs && `${login.needs}. Without that, put ${keyVariables.at(-1)} in ${file}.`;
}

async function planFlow(agent: Agent, dir: string, { profile, runtime }: LoginOptions, env: Env): Promise<Plan> {
  const request = { command: [agent.name], dir, profile, runtime, instruction: false as const, yolo: false };
  const context: SignInContext = { request, env, purpose: 'inline', signingIn: true };
  const plan = await planLaunch(context);
  if (!isSandboxed(plan)) {
    throw new UsageError('login needs a sandbox, and this profile runs on the host', 'Add `--runtime auto`.');
  }
  return { ...plan, argv: [...plan.argv.slice(0, 1), ...agent.signIn.login.args] };
}

async function runFlow(agent: Agent, plan: Plan, env: Env, { json }: JsonOption): Promise<Collected> {
  const { asksNothing } = agent.signIn.login;
  const toStderr = (data: Buffer): boolean => process.stderr.write(data);
  const capture = json && asksNothing ? { stdout: toStderr, stderr: toStderr } : undefined;
  let collected: Collected | undefined;
  const features = [collectSignIn(agent, (result) => (collected = result))];
  const { exitCode } = await runInline(plan, env, { features, capture });
  if (collected) return collected;
  throw new SandmuxError(
    `${agent.title} ended ${exitCode === 0 ? '' : `with status ${exitCode} `}before it had signed in, so nothing was saved`,
    `Run \`sandmux login ${agent.name}\` again. ${describeNeeds(agent, env) ?? ''}`.trimEnd(),
  );
}

export interface LogoutOptions extends JsonOption {
  credentials?: string;
}

export async function logout(agent: AgentName, options: LogoutOptions): Promise<void> {
  const { env } = process;
  const { title, signIn } = namedAgent(agent, env);
  const set = setName(env, options);
  const store = storeFile(env, set, signIn.owner);
  const removed = existsSync(store);
  const others = listSets(env, signIn.owner);
  // Saying "done" here would leave a sign-in that the user believes gone.
  if (!removed && others.length > 0) {
    throw new SandmuxError(
      `the set "${set}" has no sign-in for ${title}`,
      `Name one of these with --credentials: ${others.join(', ')}.`,
    );
  }
  if (removed) await withSignInLock(store, env, () => forget(store));
  report(options, { agent, credentials: set, removed }, () =>
    removed
      ? `Forgot ${title}'s sign-in in the set "${set}". Sessions that are running keep it until they end.`
      : `${title} has no saved sign-in.`,
  );
}

function forget(store: string): void {
  rmSync(store, { force: true });
  if (readdirSync(dirname(store)).length === 0) rmdirSync(dirname(store));
}

/** The set that was named, else the one that a launch from here would use. */
function setName(env: Env, options: { credentials?: string; profile?: string }): string {
  if (options.credentials !== undefined) return options.credentials;
  const config = loadConfig(env, findProject(realPath(process.cwd())).root);
  return resolveProfile(config, options.profile).settings.credentials;
}
