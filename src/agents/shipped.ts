import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'toml';
import { packageRoot } from '../base/paths.ts';
import type { Entry } from './entry.ts';

/** Set by the build to the entries as JSON, which spares each start the parsing. */
declare const SHIPPED_AGENTS: string | undefined;

export const SHIPPED_FILE = join(packageRoot, 'src/agents/agents.toml');

/** The entries of the built-in agents, by name. */
export const SHIPPED: Record<string, Entry> =
  typeof SHIPPED_AGENTS === 'string'
    ? (JSON.parse(SHIPPED_AGENTS) as Record<string, Entry>)
    : (parse(readFileSync(SHIPPED_FILE, 'utf8')) as { agents: Record<string, Entry> }).agents;

/** An empty entry for any other name. */
export function shippedEntry(name: string): Entry {
  return (Object.hasOwn(SHIPPED, name) && SHIPPED[name]) || {};
}
