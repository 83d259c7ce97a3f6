import type { Env } from '../base/env.ts';
import { describeChanges } from './changes.ts';
import { combineLayers, type Config } from './config.ts';
import { readProjectSource, readShipped, readUserSource } from './files.ts';
import { describeKeyRoutes } from './key-routes.ts';
import { parseLayer } from './layer.ts';
import { fromPortable, readCargo } from './portable.ts';
import { shippedLayer } from './shipped.ts';
import { isTrusted, UntrustedError } from './trust.ts';

export type { Config } from './config.ts';

/**
 * Reads the shipped, the user's and the project's file. `dir` is any directory of the project; without one there is
 * no project layer. Throws `UntrustedError` where the project's file has not been accepted as it is now.
 */
export function loadConfig(env: Env, dir?: string): Config {
  const { config, untrusted } = inspectConfig(env, dir);
  if (untrusted) throw untrusted;
  return config;
}

/** Like `loadConfig`, for what only shows settings: an untrusted file is left out and reported. Never for a launch. */
export function inspectConfig(env: Env, dir?: string): { config: Config; untrusted?: UntrustedError } {
  const cargo = dir === undefined ? undefined : readCargo(env);
  if (cargo) return { config: fromPortable(cargo.settings) };
  const shipped = readShipped();
  const layers = [shippedLayer(shipped), parseLayer('user', readUserSource(env))];
  const source = dir === undefined ? undefined : readProjectSource(env, dir, shipped);
  if (!source?.text) return { config: combineLayers(layers) };
  const project = parseLayer('project', source);
  const config = combineLayers([...layers, project]);
  if (isTrusted(env, source)) return { config };
  const without = combineLayers(layers);
  const changes = [...describeChanges(without, project), ...describeKeyRoutes(without, config)];
  return { config: without, untrusted: changes.length > 0 ? new UntrustedError(env, source, changes) : undefined };
}
