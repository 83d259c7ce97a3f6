import { AGENT_NAMES } from '../../src/agents/agent.ts';
import { combineLayers } from '../../src/config/config.ts';
import { readShipped } from '../../src/config/files.ts';
import { formatValue } from '../../src/config/format-value.ts';
import { parseLayer } from '../../src/config/layer.ts';
import { MCP_KEYS } from '../../src/config/mcp.ts';
import { listProfiles, resolveProfile } from '../../src/config/profiles.ts';
import {
  AGENT_KEYS,
  defaultOf,
  IDENTITY_KEYS,
  type KeyTable,
  SANDBOX_KEYS,
  SECRET_KEYS,
  TOP_KEYS,
} from '../../src/config/schema.ts';
import { SITE_KEYS } from '../../src/config/sites.ts';
import { inWords } from '../../src/config/suggest.ts';
import { withUnit } from '../../src/config/view.ts';
import { HOST_SETS } from '../../src/tools/host-sets.ts';
import { code, prose, table } from './markdown.ts';

const PROFILE_COLUMNS = ['network', 'disk', 'max_processes', 'timeout'] as const;

export function settingsPage(): string[] {
  return [
    '# Settings reference',
    'Every key of `sandbox.toml`. [Settings and profiles](../settings.md) explains the files and their layers.',
    '## At the top of the file',
    keyTable(TOP_KEYS),
    '## `[sandbox]`',
    'For every sandboxed session.',
    keyTable(SANDBOX_KEYS),
    '## `[sandbox.secrets.NAME]`',
    'Also under a profile. `NAME` is the variable that holds the secret. A later table for a name replaces the earlier one.',
    keyTable(SECRET_KEYS, () => undefined),
    '## `[profiles.NAME]`',
    'Takes every key of `[sandbox]`, and these.',
    keyTable(IDENTITY_KEYS),
    '## `[agents.NAME]`',
    `\`NAME\` is ${inWords(AGENT_NAMES.map(code), 'or')}, or a new name, which [defines an agent](../custom-agents.md).`,
    keyTable(AGENT_KEYS, (key) => key.default),
    '## `[mcp.NAME]`',
    'An [MCP server](../mcp.md). A later table for a name replaces the earlier one.',
    keyTable(MCP_KEYS),
    '## `[sites.NAME]`',
    'Another machine or a cluster that sessions can run on. Only your own file may have these.',
    keyTable(SITE_KEYS),
    '## Built-in profiles',
    'The shipped [`sandbox.toml`](../../sandbox.toml) defines them, with their hosts and ports.',
    profileTable(),
    '## Sets of hosts',
    'Each [set](../network.md#sets-of-hosts) also holds the mirrors in your own settings for its tool.',
    table(
      ['set', 'hosts'],
      Object.entries(HOST_SETS).map(([name, hosts]) => [code(name), hosts.map(code).join(', ') || 'Your npm registry']),
    ),
  ];
}

function keyTable(keys: KeyTable, unset = defaultOf): string {
  const rows = Object.entries(keys).map(([name, key]) => {
    const bare = unset(key);
    const value = typeof bare === 'number' ? (key.type.format?.(bare) ?? bare) : bare;
    return [
      code(name),
      prose(key.help),
      prose(key.type.takes),
      value === undefined ? 'none' : code(formatValue(value)),
    ];
  });
  return table(['key', 'meaning', 'takes', 'default'], rows);
}

function profileTable(): string {
  const config = combineLayers([parseLayer('built-in', readShipped())]);
  const rows = listProfiles(config).map(({ name, roles, description }) => {
    const { settings } = resolveProfile(config, name);
    const values = PROFILE_COLUMNS.map((key) => withUnit(SANDBOX_KEYS[key].type, settings[key]));
    return [code(name), roles.join(', '), prose(description), ...values];
  });
  return table(['profile', 'roles', 'for', ...PROFILE_COLUMNS.map(code)], rows);
}
