import { join } from 'node:path';
import { agentsIn } from '../../agents/table.ts';
import { pickEnv, type Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { PASTED_IMAGES, pastedImagesDir } from '../../home/plan.ts';
import { withRamFolder } from '../home-files.ts';
import { withEnv, withMounts, withWarnings, type Plan } from '../plan.ts';

/** Mounts the lasting home, and over it each agent's state folder in RAM. */
export function withHome(plan: Plan, dir: string, env: Env): Plan {
  const homePlan = {
    dir,
    ramFolders: [],
    files: {},
    settings: {},
    shared: [],
    notices: {},
    prompts: {},
    secrets: [],
    ownMode: [],
    hosts: [],
    baseUrls: [],
  };
  const editor = pickEnv(env, (name) => plan.settings.copy_user_settings && ['EDITOR', 'VISUAL'].includes(name));
  const pasted = { source: pastedImagesDir(plan.runDir), target: PASTED_IMAGES, writable: false };
  const mounted = withMounts(
    { ...plan, homePlan },
    { source: dir, target: plan.home, writable: true },
    ...(plan.agents.length > 0 ? [pasted] : []),
  );
  return agentsIn(plan)
    .flatMap(({ home }) => home.stateDir ?? [])
    .reduce(withStateFolder, withEnv(mounted, { ...editor, ...plan.env }));
}

function withStateFolder(plan: Plan, folder: string): Plan {
  const target = join(plan.home, folder);
  if (plan.dir === target) {
    throw new UsageError(
      `${target} cannot be the workspace: inside the sandbox the agent keeps its own sign-in there`,
      'Start in one of its subfolders, or in a copy of it.',
    );
  }
  const warnings = plan.mounts.some((mount) => mount.target === target)
    ? [`The mount of ~/${folder} has no effect: the agent has its own folder there. Mount its subfolders instead.`]
    : [];
  const mounts = plan.mounts.filter((mount) => mount.target !== target);
  return withRamFolder(withWarnings({ ...plan, mounts }, ...warnings), folder);
}
