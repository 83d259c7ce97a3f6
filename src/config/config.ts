import type { AgentName } from '../agents/agent.ts';
import { type Catalogue, catalogueProfiles } from './catalogue.ts';
import type { Layer } from './layer.ts';
import { TOP_KEYS, type Values } from './schema.ts';
import type { AgentSettings } from './settings.ts';

/** The settings files together. `profiles.ts` makes a launch's settings of it. */
export interface Config {
  defaultAgent: AgentName;
  defaultProfile: string;
  notifyCommand?: string;
  /** As written: it may start with `~`. */
  worktreeDir?: string;
  agents: Partial<Record<string, AgentSettings>>;
  /** Lowest first. */
  layers: Layer[];
  profiles: Catalogue;
}

export function combineLayers(layers: Layer[]): Config {
  const top: Values<typeof TOP_KEYS> = {};
  const agents = Object.create(null) as Config['agents'];
  for (const layer of layers) {
    Object.assign(top, layer.top);
    for (const [name, own] of layer.agents) {
      agents[name] = { ...agents[name], ...own, args: [...(agents[name]?.args ?? []), ...(own.args ?? [])] };
    }
  }
  return {
    defaultAgent: top.default_agent ?? TOP_KEYS.default_agent.default,
    defaultProfile: top.default_profile ?? TOP_KEYS.default_profile.default,
    notifyCommand: top.notify_command,
    worktreeDir: top.worktree_dir,
    agents,
    layers,
    profiles: catalogueProfiles(layers),
  };
}
