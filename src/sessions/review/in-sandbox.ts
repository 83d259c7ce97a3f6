import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../../base/env.ts';
import type { Mount } from '../../base/mounts.ts';
import { contains } from '../../base/paths.ts';
import { checkFolder, type Worktree } from '../../git/core/worktree.ts';
import { planLaunch } from '../../pipeline/pipeline.ts';
import { type Plan, withMounts } from '../../pipeline/plan.ts';
import type { Session } from '../../records/session.ts';
import { isSandboxed, TRAITS } from '../../runtimes/traits.ts';
import type { Feature } from '../../supervisor/core/feature.ts';
import { runInline } from '../../supervisor/inline.ts';
import { restoreVariables } from '../kept-variables.ts';
import { runBesideAgent } from './in-session.ts';
import { useKeptSetup } from './kept-setup.ts';

interface Job {
  argv: string[];
  /** In place of the session's own. */
  worktree?: Worktree;
  mounts?: Mount[];
  /** Takes the place of all that the sandbox would have at its target and below. */
  replacement?: Mount;
  /** Ends the command. */
  signal?: AbortSignal;
  /** Takes stdout, which then is no part of the output. */
  onResult?(data: Buffer): void;
  onOutput?(data: Buffer): void;
}

const KEPT_OUTPUT_BYTES = 64 * 1024;

/** Runs a command in a new sandbox like the session's. Returns the end of its output. */
export async function runInSandbox(
  session: Session,
  env: Env,
  job: Job,
): Promise<{ exitCode: number; output: string }> {
  const { id, profile, runtime } = session;
  let output = Buffer.alloc(0);
  const keep = (data: Buffer): void => {
    output = Buffer.concat([output, data]).subarray(-KEPT_OUTPUT_BYTES);
    job.onOutput?.(data);
  };
  if (TRAITS[runtime].isSingle && !session.site) {
    return { exitCode: await runBesideAgent(session, { ...job, onOutput: keep }), output: output.toString().trim() };
  }
  const worktree = job.worktree ?? session.worktree;
  const planned = await planLaunch({
    request: {
      command: job.argv,
      dir: session.request.dir,
      profile,
      runtime: isSandboxed(session) && !session.site ? runtime : 'auto',
      instruction: false,
      env: restoreVariables(env, id, session.request.env),
    },
    env,
    purpose: 'inline',
    previous: { worktree, fresh: true },
  });
  const isMergeResult = session.worktree && worktree?.path === checkFolder(session.worktree.path);
  const onProgress = (text: string): void => keep(Buffer.from(`sandmux: ${text}\n`));
  const plan = isMergeResult ? await useKeptSetup(planned, env, { mayKeep: false, onProgress }) : planned;
  const capture = { stdout: job.onResult ?? keep, stderr: keep };
  const { exitCode, error } = await runInline(withMountsOf(job, plan), env, {
    capture,
    features: [endOn(job.signal)],
  });
  return { exitCode, output: [output.toString().trim(), error].filter(Boolean).join('\n') };
}

function withMountsOf({ replacement, mounts = [] }: Job, plan: Plan): Plan {
  if (!replacement) return withMounts(plan, ...mounts);
  const kept = plan.mounts.filter(({ target }) => !contains(replacement.target, target));
  return withMounts({ ...plan, mounts: kept }, replacement, ...mounts);
}

function endOn(signal: AbortSignal | undefined): Feature {
  return (session) => {
    const end = (): void => session.end();
    if (signal?.aborted) end();
    signal?.addEventListener('abort', end);
    return () => signal?.removeEventListener('abort', end);
  };
}

/** The last lines of a command's output, without its colours. */
export function tailOf(output: string, lines: number): string {
  return stripVTControlCharacters(output).split(/\r?\n/).slice(-lines).join('\n');
}
