import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { identify } from '../base/process-identity.ts';
import { normalizePrompt } from '../base/prompt-text.ts';
import type { Prompter } from '../base/prompter.ts';
import { planLaunch } from '../pipeline/pipeline.ts';
import type { Plan } from '../pipeline/plan.ts';
import type { LaunchRequest } from '../pipeline/request.ts';
import { allowStart, isCalledOff } from '../records/call-off.ts';
import { listSessions } from '../records/list.ts';
import { readSession } from '../records/read.ts';
import { initialState, type Session, type SessionRecord, type SessionState } from '../records/session.ts';
import { sweep } from '../records/sweep.ts';
import { writeRecord, writeState } from '../records/write.ts';
import { claimRunDir, ownerOf, releaseRunDir } from '../runtimes/run-dirs.ts';
import { tmuxProgram } from '../tmux/tmux.ts';
import { keepVariables, restoreVariables } from './kept-variables.ts';
import { saveLaunchSummary } from './launch-summary.ts';
import { checkName, freeName, withRecords } from './names.ts';
import { queuePrompt } from './prompts.ts';
import { closeStandbyWindow, type Standby } from './standby.ts';
import { stopSession } from './stop.ts';
import { startSupervisor, StoppedError } from './supervisor-window.ts';

export interface Caller {
  env: Env;
  prompter?: Prompter;
}

/** A start or a restart that has been planned, and that can still be shown to the user or called off. */
export interface Launch {
  plan: Plan;
  request: LaunchRequest;
  env: Env;
  group?: string;
  /** Set for a restart. */
  session?: Session;
  /** Whether a restart leaves the conversation behind. */
  fresh?: boolean;
  /** `startSession` uses it or dismisses it. Until then it is the caller's. */
  standby?: Standby;
}

export async function planSession(
  request: LaunchRequest,
  { env, prompter }: Caller,
  standby?: Standby,
): Promise<Launch> {
  if (request.name !== undefined) checkName(request.name, listSessions(env).sessions);
  tmuxProgram(env);
  const plan = await planLaunch({ id: standby?.id, request, env, prompter, purpose: 'window' });
  return { plan, request, env, standby };
}

/** Plans with the settings as they are now. A session that runs is left running, in case the plan fails. */
export async function planRestart(found: Session, { env, prompter }: Caller, { fresh = false } = {}): Promise<Launch> {
  const session = await (await import('./review/moved.ts')).followMove(found, env);
  const { id, name, worktree, state } = session;
  const request = { ...session.request, env: restoreVariables(env, id, session.request.env) };
  if (!existsSync(request.dir)) {
    throw new SandmuxError(
      `the directory of ${name}, ${request.dir}, is gone`,
      'If you moved it, give this command in its new place. Otherwise put it back, or remove the session.',
    );
  }
  const previous = { conversation: state.conversation, worktree, fresh };
  const plan = await planLaunch({ id, request, env, prompter, purpose: 'window', previous });
  return { plan, request, env, session, fresh };
}

/** Carries a launch out, and resolves once the command runs. A new session that could not start leaves nothing. */
export async function startSession(launch: Launch, onProgress?: (text: string) => void): Promise<Session> {
  const { env, request, session, standby } = launch;
  const { id } = launch.plan;
  if (session) await stopSession(session, env);
  await sweep(env);
  if (!standby) claimRunDir(env, launch.plan);
  let registered: { name: string; state: SessionState } | undefined;
  try {
    const worktrees = launch.plan.worktree && (await import('./review/lifecycle.ts'));
    // Before all slow work, so that the session is listed, and can be stopped, from here on.
    registered = await register(launch, (sessions) => worktrees?.refuseTakenWorktree(launch.plan, sessions));
    const { name, state } = registered;
    if (request.prompt !== undefined) queuePrompt(env, id, request.prompt);
    const showProgress = (progress: string): void => {
      onProgress?.(progress);
      if (!isCalledOff(env, id)) writeState(env, id, { ...state, progress }, { durable: false });
    };
    const making = worktrees?.createWorktree(launch.plan, env, showProgress);
    const plan = making ? await closingIfCalledOff(standby, env, making) : launch.plan;
    if (isCalledOff(env, id)) throw new StoppedError(name);
    saveLaunchSummary(plan, request, env);
    const handover = { plan, env, name, state: { ...state, warnings: plan.warnings } };
    return await startSupervisor(handover, onProgress, standby);
  } catch (error) {
    if (ownerOf(launch.plan.runDir)?.pid === process.pid) {
      await closeStandbyWindow(standby, env);
      releaseRunDir(launch.plan.runDir);
    }
    if (registered && !(error instanceof StoppedError)) await abandon(launch, error);
    throw error;
  }
}

/** Waits for slow work of the launch. `stop` knows of no supervisor yet, so this closes the window on its behalf. */
function closingIfCalledOff<T>(standby: Standby | undefined, env: Env, work: Promise<T>): Promise<T> {
  if (!standby) return work;
  const timer = setInterval(() => isCalledOff(env, standby.id) && void closeStandbyWindow(standby, env), 200);
  return work.finally(() => clearInterval(timer));
}

function register(
  { plan, request, env, session, fresh, group }: Launch,
  check: (others: Session[]) => void,
): Promise<{ name: string; state: SessionState }> {
  return withRecords(env, (sessions) => {
    const earlier = sessions.find(({ id }) => id === plan.id);
    if (session && !earlier) throw new SandmuxError(`${session.name} has been removed`, 'Start a new session.');
    check(sessions);
    const program = plan.agent ?? (request.shell ? 'shell' : basename(request.command[0] ?? ''));
    const name =
      earlier?.name ??
      (request.name === undefined
        ? freeName(plan.worktree?.branch ?? program, sessions)
        : checkName(request.name, sessions));
    const { id, agent, profile, runtime, dir, worktree } = plan;
    const record: SessionRecord = {
      ...{ id, name, createdAt: earlier?.createdAt ?? new Date().toISOString(), agent, program, profile, runtime, dir },
      project: plan.project.root,
      worktree,
      task: earlier?.task ?? (request.prompt && normalizePrompt(request.prompt)),
      group: earlier?.group ?? group,
      reviewOf: request.reviewOf,
      request: {
        ...request,
        // A change of the default agent or profile must not turn the session into another.
        command: agent && !/^[^-]/.test(request.command[0] ?? '') ? [agent, ...request.command] : request.command,
        profile,
        credentials: plan.homePlan?.picked ?? request.credentials,
        name: undefined,
        prompt: undefined,
        env: keepVariables(env, id, request.env),
      },
    };
    const { branch, changes, conflicts, failedTurn, spent, provider } = earlier?.state ?? {};
    const { workedSeconds, behind, merged, check: checked, pr, reply } = earlier?.state ?? {};
    const state: SessionState = {
      ...initialState(),
      ...{ branch, changes, conflicts, warnings: plan.warnings, limits: plan.limits, conversation: plan.conversation },
      failedTurn: fresh ? undefined : failedTurn,
      ...{ spent, workedSeconds, behind, merged, check: checked, pr, reply: fresh ? undefined : reply },
      // The key may be another now, so only a turn that waits for its limit keeps it.
      provider: failedTurn && !fresh ? provider : undefined,
      launcher: identify(process.pid),
    };
    allowStart(env, id);
    writeState(env, id, state);
    writeRecord(env, record);
    return { name, state };
  });
}

async function abandon({ plan, env, session }: Launch, error: unknown): Promise<void> {
  try {
    const left = readSession(env, plan.id);
    if (left?.running && !left.state.supervisor) {
      writeState(env, plan.id, { ...left.state, status: 'failed', error: (error as Error).message });
    }
    if (left && !session) await (await import('./remove.ts')).removeSession(left, env);
  } catch {
    // The first error is the one to report. What could not be removed stays listed as failed.
  }
}
