import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Env } from '../../base/env.ts';
import { distFile, expandHome, newSessionId, realPath, runDirOf } from '../../base/paths.ts';
import type { MountSetting, Settings } from '../../config/settings.ts';
import { findProject } from '../../git/core/project.ts';
import type { ProbeTask } from '../../guest/probe-tasks.ts';
import { applyStages } from '../../pipeline/pipeline.ts';
import type { Context, Plan } from '../../pipeline/plan.ts';
import type { Feature } from '../../supervisor/core/feature.ts';
import { type InlineResult, runInline } from '../../supervisor/inline.ts';

/** What became of one promise of a profile. */
export interface Finding {
  promise: string;
  /** `unenforced` is what every launch on this machine warns of, or what no sandbox can do. Only `failed` is a broken promise. */
  result: 'enforced' | 'watchdog' | 'unenforced' | 'failed';
  /** What was seen, or why it is not enforced. */
  detail: string;
}

export interface ProbeRun extends InlineResult {
  stdout: string;
  stderr: string;
  /** The launch's warnings, and those that came up once it ran. */
  warnings: string[];
}

/** Where the sandboxes have to be, for a runtime that cannot make one anywhere. */
export interface Place {
  id: string;
  workspace: string;
}

const NO_LIMITS = {
  ...{ disk: undefined, memory: undefined, cpus: undefined, max_processes: undefined, timeout: undefined },
  ...{ max_tokens: undefined, max_cost: undefined },
};

/** Runs the probe in real sandboxes of a profile, around a scratch repository, so that no project is touched. */
export class Bench {
  readonly root = realPath(mkdtempSync(join(tmpdir(), 'sandmux-probe-')));
  readonly workspace: string;
  /** The folders that hold the scratch project's home and what is kept beside it. */
  private readonly homes = new Set<string>();

  /** `base` is the profile's plan as the settings stage made it. */
  constructor(
    readonly base: Plan,
    readonly context: Context,
    private readonly place?: Place,
  ) {
    this.workspace = place?.workspace ?? join(this.root, 'workspace');
    if (place) return;
    for (const dir of ['objects', 'refs']) mkdirSync(join(this.workspace, '.git', dir), { recursive: true });
    writeFileSync(join(this.workspace, '.git/HEAD'), 'ref: refs/heads/main\n');
  }

  /** The sandbox has no limit but those in `changes`. `env` adds to the supervisor's own variables. */
  run(task: ProbeTask, changes: Partial<Settings>, env: Env = {}): Promise<ProbeRun> {
    return this.runCommand(['node', '-', JSON.stringify(task)], changes, [], env);
  }

  /** Like `run`, for any command. It has the probe's source on its stdin. */
  async runCommand(
    argv: string[],
    changes: Partial<Settings>,
    features: Feature[] = [],
    env: Env = {},
  ): Promise<ProbeRun> {
    const plan = await this.plan(argv, changes);
    if (plan.homePlan && plan.project.root === this.workspace) this.homes.add(dirname(plan.homePlan.dir));
    const output = { stdout: '', stderr: '' };
    const capture = {
      input: readFileSync(distFile('guest/probe.cjs')),
      stdout: (data: Buffer) => void (output.stdout += data.toString()),
      stderr: (data: Buffer) => void (output.stderr += data.toString()),
    };
    let warnings = plan.warnings;
    const result = await runInline(
      plan,
      { ...this.context.env, ...env },
      {
        capture,
        features: [...features, (session) => () => void (warnings = session.state.warnings)],
      },
    );
    return { ...result, ...output, warnings };
  }

  close(): void {
    for (const dir of [this.root, ...this.homes]) rmSync(dir, { recursive: true, force: true });
  }

  private async plan(argv: string[], changes: Partial<Settings>): Promise<Plan> {
    const { base, context, workspace } = this;
    const fromProject = (mount: MountSetting): MountSetting =>
      expandHome(mount.source, context.env) === mount.source
        ? { ...mount, source: resolve(base.dir, mount.source) }
        : mount;
    const settings: Settings = {
      ...base.settings,
      ...NO_LIMITS,
      mounts: base.settings.mounts.map(fromProject),
      optional_mounts: base.settings.optional_mounts.map(fromProject),
      custom_instruction: undefined,
      secrets: {},
      ...changes,
    };
    const id = this.place?.id ?? newSessionId();
    const place = { id, runDir: runDirOf(context.env, id), dir: workspace, project: findProject(workspace) };
    const command = { agent: null, agents: changes.agents ?? [], argv };
    return applyStages({ ...base, ...place, ...command, settings, trialDir: this.root }, context);
  }
}
