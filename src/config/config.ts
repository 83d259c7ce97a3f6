import type { AgentName } from '../agents/agent.ts';
import type { AgentTable } from '../agents/entry.ts';
import { agentNames, combineAgents } from './agents.ts';
import { type Catalogue, catalogueProfiles } from './catalogue.ts';
import { findName } from './key-names.ts';
import { type Layer, profileId } from './layer.ts';
import type { McpSetting } from './mcp.ts';
import { TOP_KEYS, type Values } from './schema.ts';
import type { SiteSetting } from './sites.ts';

/** The settings files together. `profiles.ts` makes a launch's settings of it. */
export interface Config {
  defaultAgent: AgentName;
  defaultProfile: string;
  notifyCommand?: string;
  /** As written: it may start with `~`. */
  worktreeDir?: string;
  maxWorking?: number;
  agents: AgentTable;
  mcp: Map<string, McpSetting>;
  sites: Map<string, SiteSetting>;
  /** Lowest first. */
  layers: Layer[];
  profiles: Catalogue;
}

export function combineLayers(given: Layer[]): Config {
  const layers = given.map((layer) => (layer.origin === 'built-in' ? withoutTakenNames(layer, given) : layer));
  const top: Values<typeof TOP_KEYS> = {};
  for (const layer of layers) Object.assign(top, layer.top);
  const agents = combineAgents(layers);
  return {
    defaultAgent: findName(agentNames({ agents }), top.default_agent ?? '') ?? TOP_KEYS.default_agent.default,
    defaultProfile: top.default_profile ?? TOP_KEYS.default_profile.default,
    notifyCommand: top.notify_command,
    worktreeDir: top.worktree_dir,
    maxWorking: top.max_working || undefined,
    agents,
    mcp: new Map(layers.flatMap((layer) => [...layer.mcp])),
    sites: new Map(layers.flatMap((layer) => [...(layer.sites ?? [])])),
    layers,
    profiles: catalogueProfiles(layers),
  };
}

/**
 * A built-in variant of another profile gives way where a file has a profile or a role of its own by that name. A table
 * is a profile of its own, and no adjustment, if it has `extends` or a description.
 */
function withoutTakenNames(builtIn: Layer, layers: Layer[]): Layer {
  const taken = layers
    .filter((layer) => layer !== builtIn)
    .flatMap((layer) => [...layer.profiles])
    .flatMap(([id, { values }]) => [
      ...(values.extends || values.description ? [id] : []),
      ...(values.roles ?? []).map(profileId),
    ]);
  const kept = [...builtIn.profiles].filter(([id, { values }]) => !values.extends || !taken.includes(id));
  return { ...builtIn, profiles: new Map(kept) };
}
