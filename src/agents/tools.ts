import type { Tree } from './home.ts';

export interface ToolSituation {
  /** The home's path inside. */
  home: string;
  env: Record<string, string>;
  /** What is laid over the agent's settings, with the user's own restrictions, which must stay. */
  settings: Tree;
}

export interface ToolRestriction {
  args?: string[];
  env?: Record<string, string>;
  /** Files for this session, by their path relative to the home. */
  files?: Record<string, string>;
  /** The names that the agent has no way to refuse. */
  unsupported?: string[];
}

/** Puts an agent's own names for Claude Code's, in any letter case. A name that is not in the table stays. */
export function ownToolNames(names: string[], table: Record<string, string[]>): string[] {
  const known = new Map(Object.entries(table).map(([name, own]) => [name.toLowerCase(), own]));
  return [...new Set(names.flatMap((name) => known.get(name.toLowerCase()) ?? [name]))];
}

/** Rules such as `Bash(git push:*)`, which only Claude Code understands. */
export function isToolPattern(name: string): boolean {
  return name.includes('(');
}
