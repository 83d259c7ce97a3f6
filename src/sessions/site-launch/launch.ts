import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { writeAtomic } from '../../base/files.ts';
import { readUserSource } from '../../config/files.ts';
import { loadConfig } from '../../config/load.ts';
import { withWarnings } from '../../pipeline/plan.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import type { AtSite } from '../../sites/operation.ts';
import type { PackedLaunch, SiteLaunch } from '../sites/plan.ts';
import type { Caller } from '../start.ts';

/** What a launch takes along. It travels as JSON in the launch's call. */
export interface Cargo {
  /** The text of the user's settings file. */
  settings: string;
}

/** On the laptop, while planning: it may ask and add warnings, and changes nothing. */
export async function packCargo(launch: SiteLaunch, { env }: Caller): Promise<PackedLaunch> {
  // Without that file the session would lack the project's restrictions.
  if (loadConfig(env, launch.plan.dir).layers.some(({ origin }) => origin === 'project')) {
    throw new UsageError("a project's sandbox.toml cannot go to a site", 'Start the session on this machine.');
  }
  const warning =
    'your keys, sign-ins and agent settings do not go to the site; it has only its own, and values given with -e';
  const plan = launch.plan.agent ? withWarnings(launch.plan, warning) : launch.plan;
  return { ...launch, plan, cargo: { settings: readUserSource(env).text } };
}

/** At the site, before the pipeline. Gives the request and the environment to plan with. */
export async function unpackCargo(
  cargo: Cargo,
  request: LaunchRequest,
  { env }: AtSite,
): Promise<{ request: LaunchRequest; env: Env }> {
  writeAtomic(readUserSource(env).file, cargo.settings);
  return { request, env };
}
