import { join } from 'node:path';
import { SandmuxError, UsageError } from '../../base/errors.ts';
import { writeAtomic } from '../../base/files.ts';
import { poll } from '../../base/poll.ts';
import { identify } from '../../base/process-identity.ts';
import { allowStart, isCalledOff } from '../../records/call-off.ts';
import { recordFile } from '../../records/paths.ts';
import { readSession } from '../../records/read.ts';
import { activeSitesDir } from '../../records/remote.ts';
import { recordFormat, type Session, type SessionRecord } from '../../records/session.ts';
import { writeRecord, writeState } from '../../records/write.ts';
import { callSite } from '../../sites/client.ts';
import { LostContactError, UnreachableError } from '../../sites/errors.ts';
import { REACH } from '../../sites/link/requests.ts';
import type { Site } from '../../sites/site.ts';
import { changeState, withStateLock } from '../../sites/state.ts';
import { openSite } from '../../sites/table.ts';
import { withRecords, withRecordsLock } from '../names.ts';
import { recordFor } from '../new-record.ts';
import { queuePrompt } from '../prompts.ts';
import { keepLastLaunch } from '../site-launch/last-launch.ts';
import { leaveInQueue, noteFailedStart, takePlace } from '../site-launch/queue.ts';
import { discardWork, reserveWork, sendProject } from '../site-work/launch.ts';
import type { Launch } from '../start.ts';
import { StoppedError } from '../supervisor-window.ts';
import { forgetSession } from './forget.ts';
import { launchAtSite } from './launch-at-site.ts';
import { stopAtSite } from './operations.ts';
import type { PackedLaunch } from './plan.ts';
import { standByAtSite } from './standby-at-site.ts';
import { openRemoteWindow } from './window.ts';

/** For the link to hear that a session is queued. */
const QUEUED_MS = 3000;
const STOPPED = { status: 'stopped', progress: undefined } as const;

/** Carries out what `planOnSite` has planned. A new session that could not start leaves nothing. */
export async function startOnSite(planned: Launch, onProgress?: (text: string) => void): Promise<Session> {
  const launch = planned as PackedLaunch;
  const { env, plan, cargo, fresh, group, isRelaunch } = launch;
  const place = { site: launch.site, id: plan.id };
  const site = await openSite(env, launch.site);
  const { name, request, mustWait } = await withStateLock(env, plan.id, () => register(launch, site));
  const showProgress = (progress: string): void => {
    onProgress?.(progress);
    // Once the site has the session, its state says this.
    void changeState(env, plan.id, ({ state }) => (state.prompts ? undefined : { progress })).catch(() => undefined);
  };
  const over = new AbortController();
  let isSent = false;
  try {
    await reserveWork(launch);
    if (mustWait) return await leaveInQueue(launch, name);
    // A restart may replace its pod, which the link must not take for an eviction.
    if (site.provide) await changeState(env, plan.id, () => ({ launcher: identify(process.pid) }));
    // The attach that follows tries again, and reports what fails.
    const opening = launch.willAttach && openRemoteWindow(plan.id, env).catch(() => undefined);
    const onAlmostReady = (hint: string): void => void callSite(env, place, REACH, hint).catch(() => undefined);
    const asked = { isNew: !launch.session, onProgress: showProgress, onAlmostReady };
    const { queued } = (await site.provide?.(plan, asked)) ?? {};
    if (queued) return await leaveQueued(launch, name, site);
    callSite(env, place, standByAtSite, request.command, { signal: over.signal }).catch(() => undefined);
    const there = await sendProject(launch, showProgress);
    if (isCalledOff(env, plan.id)) throw new StoppedError(name);
    const { prompt, env: variables } = launch.request;
    const order = { ...request, on: undefined, prompt, env: variables, ...there, name };
    isSent = true;
    const options = { onProgress: showProgress };
    const args = { request: order, cargo, fresh, group, isRelaunch, warnings: plan.warnings };
    const { runtime } = await callSite(env, place, launchAtSite, args, options).catch((error: unknown) => {
      throw isCalledOff(env, plan.id) ? error : locate(error, launch.site, site);
    });
    await Promise.all([keepRuntime(launch, runtime), opening]);
    // `stop` may have got there before the launch.
    if (isCalledOff(env, plan.id)) await callSite(env, place, stopAtSite, null);
  } catch (error) {
    // The site goes on with a launch that has reached it.
    if (isSent && error instanceof LostContactError) throw error;
    if (site.suspend && isCalledOff(env, plan.id)) {
      // `stop` may have come before there was a Job to suspend.
      await site.suspend(plan.id);
      throw new StoppedError(name);
    }
    if (!launch.session && !isCalledOff(env, plan.id)) await discard(launch);
    if (launch.fromQueue && !isCalledOff(env, plan.id)) await noteFailedStart(launch, error);
    throw error;
  } finally {
    over.abort();
    const isStopped = !isSent && (!launch.session || launch.fromQueue) && isCalledOff(env, plan.id);
    await changeState(env, plan.id, () => ({ launcher: undefined, ...(isStopped && STOPPED) }));
  }
  const session = readSession(env, plan.id);
  if (!session) throw new StoppedError(name);
  return session;
}

/** The site words its errors as a local launch does, so they would seem to be about this machine. */
function locate(error: unknown, name: string, site: Site): unknown {
  const isTheLinks = error instanceof LostContactError || error instanceof UnreachableError;
  if (!(error instanceof SandmuxError) || isTheLinks) return error;
  const mayBeOffPath = !site.provide && error.message.endsWith('command not found');
  const setUp = mayBeOffPath && `Once ${name} has it, run \`sandmux site setup ${name}\`, which reads PATH there.`;
  const Kind = error instanceof UsageError ? UsageError : SandmuxError;
  return new Kind(`at ${name}: ${error.message}`, [error.cure, setUp].filter(Boolean).join('\n') || undefined);
}

/** The link starts it when there is room, as it does after an eviction. Its prompt waits in the local queue. */
async function leaveQueued({ env, plan, request, fresh }: PackedLaunch, name: string, site: Site): Promise<Session> {
  const { id } = plan;
  if (isCalledOff(env, id)) throw new StoppedError(name);
  if (fresh) {
    await site.suspend?.(id);
    throw new SandmuxError(`there is no room for ${name}, and a fresh start cannot wait`, 'Stop another session.');
  }
  if (request.prompt !== undefined) queuePrompt(env, id, request.prompt);
  await poll(() => readSession(env, id)?.state.queued, QUEUED_MS);
  const session = readSession(env, id);
  if (!session) throw new StoppedError(name);
  return session;
}

/** Only the site knows what `auto` is there. The name is only shown. */
async function keepRuntime({ env, plan }: PackedLaunch, runtime: string): Promise<void> {
  if (runtime === plan.runtime || !/^[a-z]{1,12}$/.test(runtime)) return;
  await withRecordsLock(env, () => {
    const record = recordFormat.read(recordFile(env, plan.id), () => undefined);
    if (record) writeRecord(env, { ...record, runtime: runtime as SessionRecord['runtime'] });
  });
}

/** The first error is the one to report. */
async function discard(launch: PackedLaunch): Promise<void> {
  const { env, site, plan } = launch;
  await discardWork(launch).catch(() => undefined);
  await forgetSession({ id: plan.id, site }, env).catch(() => undefined);
}

function register(launch: PackedLaunch, { runtime }: Site): Promise<SessionRecord & { mustWait?: boolean }> {
  const { plan, env, session, site } = launch;
  return withRecords(env, (sessions) => {
    const isNew = !sessions.some(({ id }) => id === plan.id);
    if (session && isNew) throw new SandmuxError(`${session.name} has been removed`, 'Start a new session.');
    const record = { ...recordFor(launch, sessions), ...(runtime && { runtime }) };
    const state = takePlace(launch, sessions);
    if (!launch.fromQueue) allowStart(env, plan.id);
    writeAtomic(join(activeSitesDir(env), site), '');
    if (state) writeState(env, plan.id, state);
    writeRecord(env, record);
    keepLastLaunch(env, plan.id, launch.lent);
    return { ...record, mustWait: state?.awaitsPlace };
  });
}
