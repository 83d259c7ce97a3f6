import { isToolPattern, ownToolNames, type ToolRestriction } from '../tools.ts';

const CONFIG_FILE = '.sandmux/opencode-tools.json';
const BUILT_IN_AGENTS = ['build', 'plan', 'general', 'explore'];

export function disallowTools(names: string[], home: string): ToolRestriction {
  const own = ownToolNames(names, { Write: ['edit'] }).filter((name) => !isToolPattern(name));
  const permission = Object.fromEntries(own.map((name) => [name.toLowerCase(), 'deny']));
  // The last matching rule wins, and only an agent's own rules come after yolo's.
  const agent = Object.fromEntries(BUILT_IN_AGENTS.map((name) => [name, { permission }]));
  return {
    env: { OPENCODE_CONFIG: `${home}/${CONFIG_FILE}` },
    files: { [CONFIG_FILE]: JSON.stringify({ permission, agent }) },
    unsupported: names.filter(isToolPattern),
  };
}
