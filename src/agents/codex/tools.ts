import { ownToolNames, type ToolRestriction } from '../tools.ts';

/** Codex has no list of refused tools, only a switch for some of them. */
const SWITCHES = new Map([
  ['web_search', ['--config', 'web_search="disabled"']],
  ['shell', ['--disable', 'shell_tool']],
  ['apps', ['--disable', 'apps']],
]);

export function disallowTools(names: string[]): ToolRestriction {
  const own = ownToolNames(names, {
    WebSearch: ['web_search'],
    WebFetch: ['web_search'],
    Bash: ['shell'],
    Apps: ['apps'],
  });
  return {
    args: own.flatMap((name) => SWITCHES.get(name) ?? []),
    unsupported: own.filter((name) => !SWITCHES.has(name)),
  };
}
