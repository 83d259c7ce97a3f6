import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataDir, runtimeDir } from '../../base/paths.ts';
import { siteFolders } from '../../git/transfer/site-folders.ts';
import { shapeIn } from '../../runtimes/pod/layout.ts';
import { TOKEN_DIR } from '../../runtimes/pod/paths.ts';
import { type Check, runChecks } from './attempts.ts';
import type { Bench, Finding, Place } from './bench.ts';

/** A pod's mounts are fixed, so the probe runs where its session would. */
export function placeInPod({ env }: Bench['context']): Place {
  const { id, subfolder } = shapeIn(env);
  return { id, workspace: join(siteFolders(env, id).worktree, subfolder) };
}

/** Tries what a pod has to keep from its agent. The probe starts only once the firewall has been proved. */
export async function probePod(bench: Bench): Promise<Finding[]> {
  const { settings, home } = bench.base;
  const { env } = bench.context;
  const write = (promise: string, path: string, works: boolean): Check => ({
    promise,
    attempt: { do: 'write', path },
    works,
  });
  const unseen = (promise: string, path: string): Check => ({ promise, attempt: { do: 'read', path }, works: false });
  const [state, keys] = [join(dataDir(env), 'probe'), join(runtimeDir(env), 'probe')];
  for (const file of [state, keys]) writeFileSync(file, '');
  const findings = await runChecks(bench, [
    write(`the workspace is ${settings.workspace}`, join(bench.workspace, 'file'), settings.workspace === 'read-write'),
    write('.git is read-only', join(siteFolders(env, shapeIn(env).id).worktree, '.git'), false),
    write('the system is read-only', '/var/tmp/probe', false),
    write('/tmp is writable', '/tmp/probe', true),
    write('its own home is writable', join(home, 'probe'), true),
    unseen("sandmux's files cannot be read", state),
    unseen("the supervisor's keys cannot be read", keys),
    unseen('it has no token for the cluster', join(TOKEN_DIR, 'token')),
  ]);
  const promise = 'the network policy holds';
  return [
    ...findings,
    settings.network === 'open'
      ? { promise, result: 'unenforced', detail: 'the network is open' }
      : { promise, result: 'enforced', detail: 'the firewall refuses TCP and UDP' },
  ];
}
