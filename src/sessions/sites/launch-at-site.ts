import { object, string } from 'zod/mini';
import { type Limits, WATCHED_LIMITS } from '../../limits/limits.ts';
import { planLaunch } from '../../pipeline/pipeline.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { type Lasting, readLasting } from '../../records/carried.ts';
import { listSessions } from '../../records/list.ts';
import { type AtSite, operation } from '../../sites/operation.ts';
import { freeName } from '../names.ts';
import { renameSession } from '../rename.ts';
import type { Cargo } from '../site-launch/cargo.ts';
import { markCutTurn } from '../site-launch/cut-turn.ts';
import { removeHomeFiles, unpackCargo, withCargoForChecks, writeHomeFiles } from '../site-launch/unpack.ts';
import { receivedStart } from '../site-work/receive.ts';
import { type Launch, startSession } from '../start.ts';
import { takeStandby } from './standby-at-site.ts';

export interface LaunchOrder {
  /** With the site's paths, and the session's name. */
  request: LaunchRequest & { name: string };
  cargo: Cargo;
  fresh?: boolean;
  group?: string;
  /** Set where the link asks, and not the user. A session that runs by now is then left alone. */
  isRelaunch?: boolean;
  /** What the laptop has warned of, to be kept with the session. */
  warnings: string[];
}

/** The link and the user may both set about the same restart. */
const lastInLine = new Map<string, Promise<unknown>>();

/** Starts or restarts an ordinary session at the site, with the id that it has on the laptop. */
export const launchAtSite = operation('launch', object({ runtime: string() }), (order: LaunchOrder, at) => {
  const result = Promise.resolve(lastInLine.get(at.id)).then(() => carryOut(order, at));
  lastInLine.set(
    at.id,
    result.catch(() => undefined),
  );
  return result;
});

async function carryOut(order: LaunchOrder, at: AtSite): Promise<{ runtime: string }> {
  const { id, env } = at;
  const { cargo, fresh = false, group } = order;
  const context = { ...unpackCargo(cargo, at), id, purpose: 'window' } as const;
  const { sessions } = listSessions(env);
  const session = sessions.find((other) => other.id === id);
  if (order.isRelaunch && session?.running) return { runtime: session.runtime };
  const { name } = order.request;
  if (session) await renameSession(session, name, env).catch(() => undefined);
  // The name may be that of a session which was removed on the laptop alone.
  const isTaken = !session && sessions.some((other) => other.name === name);
  const request = { ...order.request, name: isTaken ? freeName(name, sessions) : name };
  const previous = session && { conversation: session.state.conversation, worktree: session.worktree, fresh };
  const planned = await planLaunch({ ...context, request, ...(previous ? { previous } : receivedStart(env, id)) });
  // The link also launches a stopped session whose restart had to wait for room.
  const lasting = order.isRelaunch && session?.state.interrupted ? readLasting(env, id) : undefined;
  const warnings = [...new Set([...order.warnings, ...planned.warnings])];
  const plan = { ...planned, warnings, limits: withRaises(planned.limits, lasting) };
  const launch: Launch = { plan, request, env, session, fresh, group, lasting };
  writeHomeFiles(cargo, at);
  if (session) await markCutTurn(session, env);
  launch.standby = await takeStandby(id);
  try {
    await startSession(request.untilCheck ? withCargoForChecks(launch, cargo, at) : launch, at.progress);
  } catch (error) {
    if (!session) removeHomeFiles(at);
    throw error;
  }
  return { runtime: plan.runtime };
}

/** The settings may have lifted a limit since, or put it higher still. */
function withRaises(planned: Limits, { raised = {} }: Lasting = {}): Limits {
  const limits = { ...planned };
  for (const name of WATCHED_LIMITS) limits[name] &&= Math.max(limits[name], raised[name] ?? 0);
  return limits;
}
