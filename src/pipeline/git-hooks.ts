import { join } from 'node:path';
import type { Env } from '../base/env.ts';
import { mountAt } from '../base/mounts.ts';
import { realPath, shortenHome } from '../base/paths.ts';
import { hookFolders, readConfiguration } from '../git/core/config-paths.ts';
import { entriesOf } from '../git/core/git-folders.ts';
import { dependencyFolders, findHookFiles, hasHooks, type Shown } from '../git/core/hooks.ts';
import { findProject, type Repository } from '../git/core/project.ts';
import { readSmallFile } from '../git/core/small-file.ts';
import { TRAITS } from '../runtimes/traits.ts';
import { type Plan, withLeftOut, withMounts } from './plan.ts';

/** In the run folder. It takes the place of each hook that the sandbox cannot have. */
export const REFUSING_HOOK = 'refusing-hook';

const REFUSAL = `#!/bin/sh
echo "The hook $0 cannot run, because its file is outside the sandbox. Ask the user to add it to mounts." >&2
exit 1
`;

/** Has the agent's own commits run the hooks that the user's do, or fail. It adds only what is missing. */
export function withHooks(plan: Plan, repository: Repository, env: Env): Plan {
  const origin = plan.worktree?.origin;
  const project = [plan.project.root, origin ?? repository.checkout];
  const { shown, withheld } = findHookFiles(
    repository,
    { project, hasHostPrograms: TRAITS[plan.runtime].hasHostPrograms },
    env,
  );
  // Hook managers write the full path of their own program into the hook.
  const original = origin === undefined ? undefined : findProject(origin).repository;
  const installed = original && hasHooks(original, env) ? dependencyFolders(original.checkout) : [];
  const isMissing = ({ target }: Shown): boolean => [undefined, plan.home].includes(mountAt(plan, target)?.target);
  const mounts = [...shown, ...installed.map((path) => ({ source: path, target: path }))].filter(isMissing);
  const next = withMounts(plan, ...mounts.map((mount) => ({ ...mount, writable: false })));
  return withheld.filter(isMissing).reduce((result, { source, target }) => {
    const refusing = { source: join(plan.runDir, REFUSING_HOOK), target, writable: false };
    return withLeftOut(
      withMounts(withRunFile(result, REFUSING_HOOK, REFUSAL), refusing),
      `The git hook ${shortenHome(source, env)} stays outside, so what would run it fails. Add it to \`mounts\`.`,
    );
  }, next);
}

/** Husky 8 rewrites `.husky/_` at each `npm install`, which fails if it cannot. So it gets a copy that the host never runs. */
export function withHuskyCopy(plan: Plan, repository: Repository, env: Env): Plan {
  const target = hookFolders(repository, readConfiguration(repository, env), env)
    .map(({ path }) => join(path, '_'))
    .find((path) => path.startsWith(`${plan.dir}/`) && realPath(path) === path && entriesOf(path).length > 0);
  const source = join(plan.runDir, 'husky');
  if (!target || plan.settings.workspace === 'read-only' || mountAt(plan, target)?.writable !== false) return plan;
  return entriesOf(target)
    .filter((entry) => entry.isFile())
    .reduce(
      (next, { name }) => withRunFile(next, join('husky', name), readSmallFile(join(target, name)) ?? ''),
      withMounts(plan, { source, target, writable: true }),
    );
}

function withRunFile(plan: Plan, path: string, content: string): Plan {
  return { ...plan, runFiles: [...plan.runFiles.filter((file) => file.path !== path), { path, content }] };
}
