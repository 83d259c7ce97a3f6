import { join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError } from '../../base/errors.ts';
import { run } from '../../base/run.ts';
import type { LaunchRequest } from '../../pipeline/request.ts';
import { callSite } from '../../sites/client.ts';
import type { SiteLaunch } from '../sites/plan.ts';
import type { Caller } from '../start.ts';
import { receiveProject, removeAtSite } from './operations.ts';

/** While planning a start or a restart: it changes nothing. The record gets its `plan.worktree` and `plan.dir`. */
export async function planWork(launch: SiteLaunch, { env }: Caller): Promise<SiteLaunch> {
  const { plan, request, session } = launch;
  if (!plan.project.repository) {
    throw new UsageError(`${plan.dir} is in no git repository, which a site needs`, 'Run `git init` and commit.');
  }
  const args = ['show-ref', '--quiet', '--verify', `refs/heads/${request.worktree}`];
  if (!session && request.worktree && !(await run('git', args, { env, cwd: plan.dir })).failed) {
    throw new UsageError(`the branch ${request.worktree} exists, and a site starts only from HEAD`, 'Name a new one.');
  }
  return {
    ...launch,
    plan: { ...plan, warnings: [...plan.warnings, 'only committed files go to the site, and the work stays there'] },
  };
}

/** Once the session has its record and its place. Returns what differs in the request at the site. */
export async function sendProject(
  { env, site, plan, request }: SiteLaunch,
  onProgress: (text: string) => void,
): Promise<Partial<LaunchRequest>> {
  const checkout = plan.project.repository?.checkout ?? plan.dir;
  onProgress(`sending the project to ${site}`);
  const args = ['bundle', 'create', '-q', '-', 'HEAD', '--branches'];
  const dir = await callSite(env, { site, id: plan.id }, receiveProject, null, {
    stream: (stream) => pipeline(run('git', args, { env, cwd: checkout, buffer: false }).stdout, stream),
  });
  return { dir: join(dir, relative(checkout, plan.dir)), worktree: request.worktree ?? `sandmux/${plan.id}` };
}

/** After a first start that failed: takes back what `sendProject` did. */
export async function discardWork({ env, site, plan }: SiteLaunch): Promise<void> {
  await callSite(env, { site, id: plan.id }, removeAtSite, { force: true });
}
