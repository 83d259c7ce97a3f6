import { existsSync } from 'node:fs';
import type { Agent } from '../../agents/agent.ts';
import { entryVariables } from '../../agents/entry.ts';
import type { Provider } from '../../agents/models.ts';
import { mapTexts } from '../../agents/tree.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { realPath } from '../../base/paths.ts';
import { looksSecret } from '../../base/secrets.ts';
import { writablePlaces } from '../../base/writable-places.ts';
import { lookUp, variableSource, type VariableSource } from '../../credentials/env-files.ts';
import { fileContent, type HomeFile } from '../../credentials/files.ts';
import { type Own, readOwn } from '../../home/own/settings.ts';
import { UserFiles } from '../../home/own/user-files.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { withHomeFile, withHomePlan } from '../home-files.ts';
import { ownArgs, type Plan, withLeftOut, withMounts, withWarnings } from '../plan.ts';
import type { ChosenAgent, OwnSetUp } from './chosen.ts';
import { withDefaultEnv } from './variables.ts';

/** One agent as the user has set it up. */
export interface UserAgent {
  agent: Agent;
  user: UserFiles;
  own: Own;
  /** Where its variables are looked up, best first. */
  sources: VariableSource[];
  providers: Provider[];
}

export async function readUserAgent(
  agent: Agent,
  plan: Plan,
  { ambient, env, exported = {} }: { ambient: VariableSource[]; env: Env; exported?: Record<string, HomeFile> },
): Promise<UserAgent> {
  const user = new UserFiles(agent, env, writablePlaces(plan, env));
  const exportedFile = exported[agent.ownSettings.file];
  const own = await readOwn(user, {
    wanted: plan.settings.copy_user_settings || !isSandboxed(plan),
    onHost: !isSandboxed(plan),
    args: plan.agent === agent.name ? ownArgs(plan) : [],
    project: plan.project.root,
    dir: plan.dir,
    home: plan.home,
    exported: exportedFile && fileContent(exportedFile),
  });
  const given = variableSource('`env` or -e', plan.env, { isExplicit: true });
  const ofEntry = variableSource(`[agents.${agent.name}]`, entryVariables(agent.entry));
  const sources = [...own.sources.forced, given, ofEntry, ...own.sources.settings, ...ambient, ...own.sources.envFile];
  const providers = agent.models.providers({ settings: own.effective, variable: (name) => lookUp(sources, name) });
  return { agent, user, own, sources, providers };
}

/** The agent's variables that are neither keys nor base URLs, nor set by its entry. */
export function plainVariables({ agent, sources, providers }: UserAgent): Record<string, string> {
  const patterns = [
    agent.models.variables,
    agent.ownSettings.restrictingVariables,
    ...providers.map(({ variables }) => variables),
  ];
  const ofEntry = entryVariables(agent.entry);
  const names = sources
    .flatMap((source) => source.names)
    .filter((name) => !(name in ofEntry) && patterns.some((pattern) => pattern?.test(name)));
  return pickEnv(Object.fromEntries(names.map((name) => [name, lookUp(sources, name)])));
}

/** Adds the user's variables, rules and prompt, and an administrator's folder. */
export function withOwn(start: Plan, agent: Agent, { own, variables }: ChosenAgent, yolo: boolean): Plan {
  if (!start.homePlan) return start;
  const { prompts, secrets } = start.homePlan;
  let plan = withHomePlan(withDefaultEnv(withWarnings(start, ...own.warnings), variables), {
    prompts: { ...prompts, [agent.name]: own.prompt },
    secrets: [...secrets, ...secretsIn(own.settings)],
  });
  for (const [path, content] of Object.entries(own.files)) plan = withHomeFile(plan, path, content);
  if (own.distrustedIn)
    plan = withWarnings(plan, `${agent.title} does not trust this folder, as ${own.distrustedIn} says.`);
  const dir = agent.ownSettings.system?.dir;
  if (dir && existsSync(dir))
    plan = withMounts(plan, { source: realPath(dir), target: realPath(dir), writable: false });
  return plan.agent === agent.name ? withOwnMode(plan, agent, own, yolo) : plan;
}

/** The texts in a tree that may be secrets. A setting with `env` in its name holds only a variable's name. */
export function secretsIn(tree: unknown): string[] {
  const found: string[] = [];
  mapTexts(tree, (text, path) => {
    const isName = path.some((name) => /(^|_)env(_|$)/.test(name)) || text.includes('{env:');
    const name = path.at(-1) ?? '';
    const isSecret =
      /headers$/.test(path.at(-2) ?? '') || (!/^(selected|enforced)Type$|_uri$/.test(name) && looksSecret(name, text));
    if (isSecret && !isName) found.push(text.replace(/^Bearer /i, ''));
    return text;
  });
  return found;
}

function withOwnMode(plan: Plan, agent: Agent, own: OwnSetUp, yolo: boolean): Plan {
  const forbiddenBy = own.yoloForbiddenBy;
  const overridden = agent.ownSettings.overriddenByYolo?.(own.settings) ?? [];
  const keepsMode = withHomePlan(plan, { ownMode: [agent.name] });
  if (!yolo) return overridden.length > 0 ? keepsMode : plan;
  if (forbiddenBy) {
    return withLeftOut(
      keepsMode,
      `${agent.title} asks before it acts, because ${forbiddenBy} in its settings forbids yolo.`,
    );
  }
  if (overridden.length === 0) return plan;
  // On every launch, since this one loosens what the user has set.
  return withWarnings(
    plan,
    `yolo overrides ${overridden.join(' and ')} in your ${agent.title} settings. Pass --no-yolo to keep that.`,
  );
}
