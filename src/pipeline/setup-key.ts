import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { type Env, splitAssignment } from '../base/env.ts';
import { realPath } from '../base/paths.ts';
import { findProgram } from '../base/programs.ts';
import { entryAt } from '../git/core/small-file.ts';
import { TRAITS } from '../runtimes/traits.ts';
import { tools } from '../tools/table.ts';
import type { Plan } from './plan.ts';

/** What `setup` may reach and change. A result that was made with other rights is not used. */
const RIGHTS = [
  ...(['network', 'allowed_domains', 'denied_domains', 'allowed_ports', 'host_ports', 'secrets'] as const),
  ...(['mounts', 'optional_mounts', 'git', 'unprotected_paths'] as const),
];

/** A digest of all that a result of `setup` is taken to depend on. `files` is the digest of its inputs. */
export function setupKey(plan: Plan, files: string, env: Env): string {
  const { settings, profile, runtime, image, worktree, homePlan } = plan;
  const parts = [
    ...[files, settings.setup, worktree?.subfolder, profile, homePlan?.dir, runtime, image],
    ...[process.platform, process.arch, TRAITS[runtime].hasHostPrograms && installedTools(env)],
    RIGHTS.map((name) => settings[name]),
    settings.env.map(splitAssignment).map(([name, value = env[name]]) => [name, value]),
  ];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}

/** Tells the sandbox's home from a later one at the same path. It is not in the key, since a first launch has none yet. */
export function homeIdentity({ homePlan }: { homePlan?: { dir: string } }): string {
  const stat = homePlan && entryAt(homePlan.dir);
  return stat ? `${stat.ino}:${stat.birthtimeMs}` : '';
}

/** An upgrade of Node or Python outdates what was built for it. */
function installedTools(env: Env): string[] {
  const programs = Object.values(tools).flatMap(({ probes = [] }) => probes.map((probe) => probe.replace(/ .*/, '')));
  return programs.flatMap((name) => {
    const file = findProgram(name, env);
    return file ? `${realPath(file)}:${statSync(file).mtimeMs}` : [];
  });
}
