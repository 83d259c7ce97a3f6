import { readFileSync } from 'node:fs';
import type { AgentTable } from '../agents/entry.ts';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { combineLayers, type Config } from './config.ts';
import { findName } from './key-names.ts';
import { type Layer, parseLayer, profileId } from './layer.ts';
import { findServer, type McpSetting } from './mcp.ts';
import { defaultOf, type Key, SANDBOX_KEYS } from './schema.ts';
import type { Profile, Settings } from './settings.ts';

/** The settings of one launch, for another machine. Nothing of other profiles, agents or servers is in them. */
export interface PortableSettings {
  profile: string;
  /** Only those that are not the default, so that another release can take them. `false` is none. */
  changed: Record<string, unknown>;
  defaultAgent: string;
  agents: AgentTable;
  mcp: Record<string, McpSetting>;
}

/** `used` names the agents that are set up, and says whether one starts and gets MCP servers. */
export function toPortable(
  config: Config,
  { name, settings }: Profile,
  used: { agents: string[]; agent: string | null },
): PortableSettings {
  const changed = Object.entries<Key>(SANDBOX_KEYS)
    .map(([key, spec]) => [key, settings[key as keyof Settings] ?? false, defaultOf(spec) ?? false] as const)
    .filter(([, value, usual]) => JSON.stringify(value) !== JSON.stringify(usual));
  const agents = [...used.agents, ...settings.agents.map((agent) => findName(Object.keys(config.agents), agent))];
  const servers = used.agent ? settings.mcp.map((server) => findServer(Object.fromEntries(config.mcp), server)) : [];
  return {
    profile: name,
    changed: Object.fromEntries(changed.map(([key, value]) => [key, value])),
    defaultAgent: config.defaultAgent,
    agents: Object.fromEntries(Object.entries(config.agents).filter(([agent]) => agents.includes(agent))),
    mcp: Object.fromEntries(servers),
  };
}

export function fromPortable({ profile, changed, defaultAgent, agents, mcp }: PortableSettings): Config {
  // It may be a restriction, so it is not passed over.
  const unknown = Object.keys(changed).find((key) => !Object.hasOwn(SANDBOX_KEYS, key));
  if (unknown) {
    throw new SandmuxError(`the site's sandmux is too old for the setting ${unknown}`, 'Run `sandmux site setup`.');
  }
  const layer: Layer = {
    ...parseLayer('user', { file: 'the settings from your own machine', text: '' }),
    top: { default_profile: profile },
    profiles: new Map([[profileId(profile), { name: profile, values: changed }]]),
  };
  return { ...combineLayers([layer]), defaultAgent, agents, mcp: new Map(Object.entries(mcp)) };
}

/**
 * At a site, for a command that a supervisor runs: what its launch has brought along. `SANDMUX_CARGO` names that file,
 * which is in the run folder.
 */
export function readCargo<Rest>({ SANDMUX_CARGO: file }: Env): ({ settings: PortableSettings } & Rest) | undefined {
  return file ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}
