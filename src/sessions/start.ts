import { existsSync } from 'node:fs';
import type { Env } from '../base/env.ts';
import { SandmuxError, UsageError } from '../base/errors.ts';
import { expandHome, realPath } from '../base/paths.ts';
import { identify } from '../base/process-identity.ts';
import type { Prompter } from '../base/prompter.ts';
import { loadConfig } from '../config/load.ts';
import { planLaunch } from '../pipeline/pipeline.ts';
import type { Plan } from '../pipeline/plan.ts';
import type { LaunchRequest } from '../pipeline/request.ts';
import { allowStart, isCalledOff } from '../records/call-off.ts';
import type { Lasting } from '../records/carried.ts';
import { listSessions } from '../records/list.ts';
import { reviveQueue } from '../records/queue.ts';
import { readSession } from '../records/read.ts';
import { initialState, type Session, type SessionState } from '../records/session.ts';
import { sweep } from '../records/sweep.ts';
import { dropTicket, type Ticket, writeTicket } from '../records/tickets.ts';
import { writeRecord, writeState } from '../records/write.ts';
import { claimRunDir, ownerOf, releaseRunDir } from '../runtimes/run-dirs.ts';
import { tmuxProgram } from '../tmux/tmux.ts';
import { restoreVariables } from './kept-variables.ts';
import { saveLaunchSummary } from './launch-summary.ts';
import { checkName, withRecords } from './names.ts';
import { recordFor } from './new-record.ts';
import { queuePrompt } from './prompts.ts';
import { closeStandbyWindow, type Standby } from './standby.ts';
import { stopSession } from './stop.ts';
import { startSupervisor, StoppedError } from './supervisor-window.ts';
import { hasPlace } from './tasks/places.ts';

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
  /** Set where the queue starts it. */
  fromQueue?: boolean;
  /** Whether the caller will attach. A session at a site then gets its window while it starts. */
  willAttach?: boolean;
  /** Set for a relaunch at a site. */
  lasting?: Lasting;
}

interface Registration {
  name: string;
  state: SessionState;
  /** Set where it starts under `max_working`, and has no ticket yet. */
  ticket?: Ticket;
}

/** The place was taken, or the session stopped, while its start from the queue was being planned. */
export class NoPlaceError extends Error {}

export async function planSession(
  request: LaunchRequest,
  { env, prompter }: Caller,
  standby?: Standby,
): Promise<Launch> {
  if (request.on !== undefined)
    return (await import('./sites/plan.ts')).planOnSite(request, { env, prompter }, standby);
  if (request.name !== undefined) checkName(request.name, listSessions(env).sessions);
  tmuxProgram(env);
  const plan = await planLaunch({ id: standby?.id, request, env, prompter, purpose: 'window' });
  if (request.untilCheck) refuseUncheckable(plan);
  return { plan, request, env, standby };
}

/** Plans with the settings as they are now. A session that runs is left running, in case the plan fails. */
export async function planRestart(found: Session, { env, prompter }: Caller, { fresh = false } = {}): Promise<Launch> {
  const session = await (await import('./review/moved.ts')).followMove(found, env);
  if (session.site) return (await import('./sites/plan.ts')).planRestartOnSite(session, { env, prompter }, fresh);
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

/** Plans anew, since keys expire and files change while a session waits. Its worktree's base stays the one chosen then. */
export async function planQueued(session: Session, ticket: Ticket): Promise<Launch> {
  const { id, name, worktree } = session;
  const { request, env, conversation, places } = ticket;
  // Nobody watches this start, and an agent that has worked there meanwhile may have put a link in a folder's place.
  const moved = placesOf(request, env).find((place, index) => place !== places[index]);
  if (moved) {
    throw new SandmuxError(
      `a path of ${name} has become a link to ${moved} while it was queued`,
      `If that is as it should be, run \`sandmux restart ${name}\`.`,
    );
  }
  if (session.site) return { ...(await planRestart(session, { env })), fromQueue: true };
  const previous = conversation && { conversation, worktree, fresh: false };
  const plan = await planLaunch({ id, request, env, purpose: 'window', worktree, previous });
  return { plan, request, env, fromQueue: true };
}

/**
 * Carries a launch out, and resolves once the command runs, or at once if it has to wait for a place under `max_working`.
 * A new session that could not start leaves nothing.
 */
export async function startSession(launch: Launch, onProgress?: (text: string) => void): Promise<Session> {
  const { env, request, session, standby } = launch;
  if (request.on !== undefined) return (await import('./sites/start.ts')).startOnSite(launch, onProgress);
  const { id } = launch.plan;
  if (session) await stopSession(session, env);
  await sweep(env);
  if (!standby) claimRunDir(env, launch.plan);
  let registered: Registration | undefined;
  try {
    const worktrees = launch.plan.worktree && (await import('./review/create-worktree.ts'));
    // Before all slow work, so that the session is listed, and can be stopped, from here on.
    registered = await register(launch, (sessions) => worktrees?.refuseTakenWorktree(launch.plan, sessions));
    const { name, state, ticket } = registered;
    if (!state.launcher) return await leaveInQueue(launch, name);
    const showProgress = (progress: string): void => {
      onProgress?.(progress);
      if (!isCalledOff(env, id)) writeState(env, id, { ...state, progress }, { durable: false });
    };
    const making = worktrees?.createWorktree(launch.plan, env, showProgress);
    const plan = making ? await closingIfCalledOff(standby, env, making) : launch.plan;
    if (isCalledOff(env, id)) throw new StoppedError(name);
    saveLaunchSummary(plan, request, env);
    // Not sooner: a command that is interrupted while it checks out must not be taken up by the queue.
    if (ticket) writeTicket(id, ticket);
    const { untilCheck } = request;
    const handover = { plan: { ...plan, untilCheck }, env, name, state: { ...state, warnings: plan.warnings } };
    return await startSupervisor({ ...handover, lasting: launch.lasting }, onProgress, standby);
  } catch (error) {
    if (ownerOf(launch.plan.runDir)?.pid === process.pid) {
      await closeStandbyWindow(standby, env);
      releaseRunDir(launch.plan.runDir);
    }
    if (registered && !(error instanceof StoppedError)) await abandon(launch, error);
    throw error;
  }
}

async function leaveInQueue({ plan, env, standby }: Launch, name: string): Promise<Session> {
  const session = readSession(env, plan.id);
  if (!session?.running) throw new StoppedError(name);
  // First, because tmux ends with its last window.
  await reviveQueue(env);
  await closeStandbyWindow(standby, env);
  releaseRunDir(plan.runDir);
  return session;
}

export function placesOf({ dir, mount = [] }: LaunchRequest, env: Env): string[] {
  return [dir, ...mount.map(({ source }) => expandHome(source, env))].map(realPath);
}

export function refuseUncheckable({ agent, settings }: Plan): void {
  if (!agent) throw new UsageError('--until-check needs an agent to send a failure to', 'Name one, or leave it out.');
  if (settings.workspace === 'throwaway') {
    throw new UsageError(
      "the check cannot see a throwaway workspace's files",
      'Use another profile with --until-check.',
    );
  }
  if (settings.check) return;
  throw new UsageError(
    '--until-check needs a check to run',
    'Put a command such as check = "npm test" under [sandbox] in the project\'s sandbox.toml.',
  );
}

/** Waits for slow work of the launch. `stop` knows of no supervisor yet, so this closes the window on its behalf. */
function closingIfCalledOff<T>(standby: Standby | undefined, env: Env, work: Promise<T>): Promise<T> {
  if (!standby) return work;
  const timer = setInterval(() => isCalledOff(env, standby.id) && void closeStandbyWindow(standby, env), 200);
  return work.finally(() => clearInterval(timer));
}

/** The state of a session that has to wait for a place has no launcher. */
function register(launch: Launch, check: (others: Session[]) => void): Promise<Registration> {
  const { plan, request, env, session, fresh, fromQueue } = launch;
  return withRecords(env, (sessions) => {
    const earlier = sessions.find(({ id }) => id === plan.id);
    if (session && !earlier) throw new SandmuxError(`${session.name} has been removed`, 'Start a new session.');
    const beforeFirstTurn = (plan.agent && request.prompt !== undefined) || earlier?.state.beforeFirstTurn || undefined;
    const maxWorking = beforeFirstTurn && loadConfig(env).maxWorking;
    const mustWait = maxWorking && !hasPlace({ id: plan.id }, sessions, maxWorking, env);
    if (fromQueue && (mustWait || !earlier?.state.queued)) throw new NoPlaceError();
    check(sessions);
    const record = recordFor(launch, sessions);
    const { id, name } = record;
    const { branch, changes, conflicts, failedTurn, spent, provider } = earlier?.state ?? {};
    const { workedSeconds, behind, baseTip, merged, check: checked, pr, reply } = earlier?.state ?? {};
    const state: SessionState = {
      ...initialState(),
      ...{ branch, changes, conflicts, warnings: plan.warnings, limits: plan.limits, conversation: plan.conversation },
      failedTurn: fresh ? undefined : failedTurn,
      ...{ spent, workedSeconds, behind, baseTip, merged, check: checked, pr, reply: fresh ? undefined : reply },
      // The key may be another now, so only a turn that waits for its limit keeps it.
      provider: failedTurn && !fresh ? provider : undefined,
      beforeFirstTurn,
      launcher: mustWait ? undefined : identify(process.pid),
    };
    const ticket: Ticket = {
      ...{ env: { ...env }, request: { ...record.request, env: request.env }, starts: 0 },
      places: placesOf(request, env),
      conversation: plan.conversation?.used ? plan.conversation : undefined,
    };
    // The record comes last, so that a kill leaves all or nothing.
    if (request.prompt !== undefined) queuePrompt(env, id, request.prompt);
    if (!fromQueue) allowStart(env, id);
    if (mustWait) writeTicket(id, ticket);
    writeState(env, id, state);
    writeRecord(env, record);
    return { name, state, ticket: maxWorking && !fromQueue ? ticket : undefined };
  });
}

async function abandon({ plan, env, session, fromQueue }: Launch, error: unknown): Promise<void> {
  try {
    if (!fromQueue) dropTicket(env, plan.id);
    const left = readSession(env, plan.id);
    if (left?.running && !left.state.supervisor) {
      writeState(env, plan.id, { ...left.state, status: 'failed', error: (error as Error).message });
    }
    if (left && !session && !fromQueue) await (await import('./remove.ts')).removeSession(left, env);
  } catch {
    // The first error is the one to report. What could not be removed stays listed as failed.
  }
}
