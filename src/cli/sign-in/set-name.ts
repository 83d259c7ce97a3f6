import type { Env } from '../../base/env.ts';
import { realPath } from '../../base/paths.ts';
import { loadConfig } from '../../config/load.ts';
import { resolveProfile } from '../../config/profiles.ts';
import { findProject } from '../../git/core/project.ts';

/** The set that was named, else the one that a launch from here would use. */
export function setName(env: Env, options: { credentials?: string; profile?: string }): string {
  if (options.credentials !== undefined) return options.credentials;
  const config = loadConfig(env, findProject(realPath(process.cwd())).root);
  return resolveProfile(config, options.profile).settings.credentials;
}
