import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { object, optional, record, string } from 'zod/mini';
import type { Env } from '../../base/env.ts';
import { stateDir } from '../../base/paths.ts';
import { StoredFormat } from '../../base/stored.ts';

/** What was chosen in the form, as its fields show it. What was left to the settings is absent. */
export interface LastChoices {
  agent?: string;
  command?: string;
  profile?: string;
  runtime?: string;
  worktree?: string;
  untilCheck?: string;
  /** By agent, since each has its own names for them. */
  models?: Record<string, string>;
}

const format = new StoredFormat<{ projects: Record<string, LastChoices> }>(() => {
  const text = optional(string());
  const choices = object({
    ...{ agent: text, command: text, profile: text, runtime: text, worktree: text, untilCheck: text },
    models: optional(record(string(), string())),
  });
  return object({ projects: record(string(), choices) });
});

const fileOf = (env: Env): string => join(stateDir(env), 'form.json');

/** `project` is its root. The form works without this file, so a fault in it means no choices. */
export function readLastChoices(env: Env, project: string): LastChoices {
  try {
    return format.read(fileOf(env))?.projects[project] ?? {};
  } catch {
    return {};
  }
}

export function saveLastChoices(env: Env, project: string, choices: LastChoices): void {
  try {
    mkdirSync(stateDir(env), { recursive: true, mode: 0o700 });
    format.update(fileOf(env), { projects: { ...format.read(fileOf(env))?.projects, [project]: choices } });
  } catch {
    // A newer release's file stays as it is, and a full disk is reported by the launch.
  }
}
