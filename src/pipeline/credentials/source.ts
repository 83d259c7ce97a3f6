import { join } from 'node:path';
import type { Env } from '../../base/env.ts';
import { UsageError } from '../../base/errors.ts';
import { findHostProgram } from '../../base/programs.ts';
import type { Prompter } from '../../base/prompter.ts';
import type { Cfg, Exported, Source } from '../../credentials/cfg.ts';
import { DEFAULT_SET, listSets } from '../../credentials/sets.ts';
import { defaultWorktreeDir } from '../../git/worktrees/place.ts';
import { claimRunDir, releaseRunDir } from '../../runtimes/run-dirs.ts';
import type { Context, Plan } from '../plan.ts';

export function savedSource(name: string): Source {
  return { name, set: name, exported: { env: {}, files: {} } };
}

/** Runs `cfg` and its picker where the launch needs them. It comes before the stages, which only read its result. */
export async function askForSource(plan: Plan, context: Context, prompter?: Prompter): Promise<Source> {
  const { env, request } = context;
  const name = request.credentials ?? plan.settings.credentials;
  const saved = savedSource(name);
  const isNamed = request.credentials !== undefined || name !== DEFAULT_SET;
  if (plan.agents.length === 0 || (isNamed && (name === DEFAULT_SET || listSets(env).includes(name)))) return saved;

  const { cfg, prefixes } = await findCfg(plan, context);
  if (!cfg || prefixes.length === 0) {
    if (isNamed) throw unknownSet(name, plan, context);
    return saved;
  }
  if (context.purpose === 'preview') return { ...saved, set: DEFAULT_SET, pending: true };
  const profiles = isNamed ? name.split(',') : await pickProfiles(cfg, prefixes, prompter);
  const chosen = profiles.join() || DEFAULT_SET;
  const exported = await exportProfiles(cfg, profiles, plan, env);
  return { name: chosen, set: DEFAULT_SET, exported, picked: isNamed ? undefined : chosen };
}

async function findCfg(plan: Plan, { env, previous }: Context): Promise<{ cfg?: Cfg; prefixes: string[] }> {
  const worktrees = previous?.worktree?.path ?? plan.worktreeDir ?? defaultWorktreeDir(env);
  const program = plan.settings.cfg && findHostProgram('cfg', env, [plan.dir, plan.project.root, worktrees]);
  if (!program) return { prefixes: [] };
  const cfg = new (await import('../../credentials/cfg.ts')).Cfg(program, env);
  const answers = await Promise.all(plan.agents.map((agent) => cfg.hasProfiles(agent)));
  return { cfg, prefixes: plan.agents.filter((_, index) => answers[index]) };
}

function pickProfiles(cfg: Cfg, prefixes: string[], prompter?: Prompter): Promise<string[]> {
  if (!prompter) {
    throw new UsageError(
      `cfg has profiles for ${prefixes.join(' and ')}, and there is no terminal on which to pick one`,
      'Name one with `--credentials NAME`, or pass `--credentials default` for none.',
    );
  }
  return prompter.lendTerminal(async () => {
    const profiles: (string | undefined)[] = [];
    for (const prefix of prefixes) profiles.push(await cfg.select(prefix));
    return profiles.filter((profile) => profile !== undefined);
  });
}

/** The files pass through a run folder, because that is in RAM and is swept if this process is killed. */
async function exportProfiles(cfg: Cfg, profiles: string[], plan: Plan, env: Env): Promise<Exported> {
  const bad = profiles.find((profile) => !/^[^-]/.test(profile));
  if (bad !== undefined) throw new UsageError(`"${bad}" cannot name a cfg profile`, 'Check the name with cfg.');
  const runDir = `${plan.runDir}-cfg`;
  const all: Exported = { env: {}, files: {} };
  claimRunDir(env, { runDir, runtime: 'host' });
  try {
    for (const [index, profile] of profiles.entries()) {
      const exported = await cfg.export(profile, join(runDir, String(index)));
      Object.assign(all.env, exported.env);
      Object.assign(all.files, exported.files);
    }
    return all;
  } finally {
    releaseRunDir(runDir);
  }
}

function unknownSet(name: string, plan: Plan, { env }: Context): UsageError {
  const sets = listSets(env);
  const others = sets.length > 0 ? ` The saved sets are: ${sets.join(', ')}.` : '';
  return new UsageError(
    `there is no credential set "${name}"`,
    `Make it with \`sandmux login ${plan.agents[0]} --credentials ${name}\`.${others}`,
  );
}
