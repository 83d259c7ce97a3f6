import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { SandmuxError } from '../../base/errors.ts';
import { run } from '../../base/run.ts';
import type { RuntimeName } from '../../config/settings.ts';
import { OFFICIAL_IMAGE } from '../../image/name.ts';
import type { Context, Plan } from '../../pipeline/plan.ts';
import { planFromSettings } from '../../pipeline/stages/settings.ts';
import type { Runtime, Sandbox } from '../../runtimes/runtime.ts';
import { loadRuntime, SANDBOX_RUNTIMES } from '../../runtimes/table.ts';
import { Bench } from '../../sessions/profile-test/bench.ts';
import type { Feature } from '../../supervisor/core/feature.ts';
import { check, checkVersion, type Finding, type Result } from './finding.ts';

const TRIAL_SECONDS = 120;

/**
 * Starts a sandbox of the default profile on each runtime, and enters it. Only the runtime that a launch would take
 * can fail the check. Where there is none, they all do.
 */
export async function checkRuntimes(env: Env, cwd: string): Promise<Finding[]> {
  const contextFor = (runtime?: RuntimeName): Context => ({
    request: { command: ['sleep'], dir: cwd, runtime },
    env,
    purpose: 'inline',
  });
  const usual = await planFromSettings(contextFor()).catch(() => undefined);
  const tried = await Promise.all(
    SANDBOX_RUNTIMES.map(async (name) => {
      const runtime = await loadRuntime(name);
      const problem = await runtime.problem(env);
      const version = runtime.requires && (await checkVersion(runtime.requires, env));
      const finding = await check(name, () =>
        problem
          ? Promise.reject(problem)
          : tryRuntime(runtime, contextFor(name), version?.detail ?? name, name === usual?.runtime),
      );
      return { finding: withVersion(finding, version), answers: !problem };
    }),
  );
  const noneAnswers = tried.every(({ answers }) => !answers);
  return tried.map(({ finding, answers }): Finding => {
    if (finding.name === usual?.runtime) {
      return finding.status === 'ok' ? { ...finding, detail: `${finding.detail}, and launches take it` } : finding;
    }
    return finding.status === 'failed' && !noneAnswers ? { ...finding, status: answers ? 'warning' : 'note' } : finding;
  });
}

/** A version that is too old explains a failure better than its symptom does. */
function withVersion(finding: Finding, version: Result | undefined): Finding {
  if (version?.status !== 'warning') return finding;
  const failed = finding.status === 'failed';
  return {
    ...finding,
    ...version,
    ...(failed && { status: 'failed', detail: `${version.detail}: ${finding.detail}` }),
  };
}

async function tryRuntime(runtime: Runtime, context: Context, title: string, isUsual: boolean): Promise<Result> {
  const base = await planFromSettings(context).catch(() => undefined);
  if (!base) return { status: 'note', detail: `${title} was not tried, since the settings cannot be used` };
  const image = base.settings.image ?? OFFICIAL_IMAGE;
  if ((await runtime.hasImage?.(image, context.env)) === false) {
    const cure =
      image === OFFICIAL_IMAGE
        ? `Build it with: sandmux image build --runtime ${runtime.name}`
        : `A launch pulls it, as does: ${runtime.name} pull ${image}`;
    const blocksLaunches = isUsual && image === OFFICIAL_IMAGE;
    return {
      status: blocksLaunches ? 'failed' : 'note',
      detail: `${title} was not tried, since it does not have the image ${image}`,
      cure,
    };
  }
  const [unenforced, ...more] = await startAndEnter(base, context);
  if (!unenforced) return { status: 'ok', detail: `${title} works` };
  return {
    status: 'warning',
    detail: `${title} works, but ${unenforced}`,
    cure: [...more, 'See docs/limits.md.'].join('\n'),
  };
}

/** Returns the launch's warnings about the profile's limits, which change how a sandbox is started and entered. */
async function startAndEnter(base: Plan, context: Context): Promise<string[]> {
  const bench = new Bench(base, context);
  try {
    let entered: Promise<string | undefined> | undefined;
    const enter: Feature = (session) =>
      void session.events.once(
        'started',
        (sandbox) => (entered = tryToEnter(sandbox, bench.root).finally(() => session.end())),
      );
    const { memory, cpus, max_processes } = base.settings;
    const run = await bench.runCommand(['sleep', String(TRIAL_SECONDS)], { memory, cpus, max_processes }, [enter]);
    const failure = entered ? await entered : run.stderr;
    if (failure !== undefined) {
      throw new SandmuxError(
        `a sandbox starts, but \`sandmux shell\` cannot enter it: ${failure.trim().split('\n').at(-1)}`,
      );
    }
    return run.warnings.filter((warning) => /\b(cpus|memory|max_processes|cgroup)\b/.test(warning));
  } finally {
    bench.close();
  }
}

/** Says what went wrong, if anything did. The bench's folder has a marker that only the host can see. */
async function tryToEnter(sandbox: Sandbox, benchRoot: string): Promise<string | undefined> {
  const marker = join(benchRoot, 'only-on-the-host');
  writeFileSync(marker, '');
  const { file, args, env, cwd } = sandbox.enter(['sh', '-c', '[ -e "$0" ] || echo inside', marker], false);
  const options = { env, cwd: cwd ?? '/', timeout: TRIAL_SECONDS * 1000 };
  const { stdout, stderr } = await run(file, args, options);
  return stdout === 'inside' ? undefined : stderr || 'the command did not run inside';
}
