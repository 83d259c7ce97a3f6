import type { Env } from '../../base/env.ts';
import { writeAtomic } from '../../base/files.ts';
import { readUserSource } from '../../config/files.ts';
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
  return { ...launch, cargo: { settings: readUserSource(env).text } };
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
