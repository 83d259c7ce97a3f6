import { object, string } from 'zod/mini';
import { planLaunch } from '../../pipeline/pipeline.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { listSessions } from '../../records/list.ts';
import { operation } from '../../sites/operation.ts';
import { freeName } from '../names.ts';
import { renameSession } from '../rename.ts';
import { type Cargo, unpackCargo } from '../site-launch/launch.ts';
import { receivedStart } from '../site-work/receive.ts';
import { type Launch, planRestart, startSession } from '../start.ts';

export interface LaunchOrder {
  /** With the site's paths, and the session's name. */
  request: LaunchRequest & { name: string };
  cargo: Cargo;
  fresh?: boolean;
  group?: string;
  /** What the laptop has warned of, to be kept with the session. */
  warnings: string[];
}

/** Starts or restarts an ordinary session at the site, with the id that it has on the laptop. */
export const launchAtSite = operation('launch', object({ runtime: string() }), async (order: LaunchOrder, at) => {
  const { id } = at;
  const { request, env } = await unpackCargo(order.cargo, order.request, at);
  const { sessions } = listSessions(env);
  const earlier = sessions.find((session) => session.id === id);
  let launch: Launch;
  if (earlier) {
    await renameSession(earlier, order.request.name, env).catch(() => undefined);
    launch = await planRestart({ ...earlier, request }, { env }, { fresh: order.fresh });
  } else {
    // The name may be that of a session which was removed on the laptop alone.
    const isTaken = sessions.some(({ name }) => name === order.request.name);
    const named = { ...request, name: isTaken ? freeName(order.request.name, sessions) : order.request.name };
    const plan = await planLaunch({ id, request: named, env, purpose: 'window', ...receivedStart(env, id) });
    launch = { plan, request: named, env, group: order.group };
  }
  const warnings = [...new Set([...order.warnings, ...launch.plan.warnings])];
  // The link runs that command, on the machine that it was written for.
  await startSession({ ...launch, plan: { ...launch.plan, warnings, notifyCommand: undefined } }, at.progress);
  return { runtime: launch.plan.runtime };
});
