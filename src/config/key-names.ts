import { MCP_KEYS } from './mcp.ts';
import { AGENT_KEYS, IDENTITY_KEYS, type KeyTable, SANDBOX_KEYS, SECRET_KEYS, TOP_KEYS } from './schema.ts';
import { SITE_KEYS } from './sites.ts';
import { fold, suggest } from './suggest.ts';

export const TABLES = ['sandbox', 'profiles', 'agents', 'mcp', 'sites'] as const;

const PLACES: [KeyTable, string][] = [
  [SANDBOX_KEYS, 'under [sandbox] or [profiles.NAME]'],
  [IDENTITY_KEYS, 'under [profiles.NAME]'],
  [SECRET_KEYS, 'under [sandbox.secrets.NAME]'],
  [AGENT_KEYS, 'under [agents.NAME]'],
  [MCP_KEYS, 'under [mcp.NAME]'],
  [SITE_KEYS, 'under [sites.NAME]'],
  [TOP_KEYS, 'at the top of the file, above the first table'],
];

/** The known name of which `written` is a spelling. */
export function findName<Name extends string>(names: readonly Name[], written: string): Name | undefined {
  const folded = fold(written);
  return names.find((name) => name === written) ?? names.find((name) => fold(name) === folded);
}

export function unknownKeyCure(written: string, keys: KeyTable): string {
  const place = PLACES.find(([others]) => findName(Object.keys(others), written))?.[1];
  if (place) return `It belongs ${place}.`;
  return suggest(written, [...Object.keys(keys), ...(keys === TOP_KEYS ? TABLES : [])], 'keys here');
}
