import { isToolPattern, ownToolNames, type ToolRestriction } from '../tools.ts';

const OWN_NAMES = {
  Bash: ['bash'],
  Read: ['read_file', 'read'],
  Write: ['write_file'],
  Edit: ['search_replace', 'edit'],
  Grep: ['grep'],
  WebSearch: ['web_search'],
  WebFetch: ['web_fetch'],
};

export function disallowTools(names: string[]): ToolRestriction {
  const own = ownToolNames(names, OWN_NAMES).filter((name) => !isToolPattern(name));
  return { env: { VIBE_DISABLED_TOOLS: JSON.stringify(own) }, unsupported: names.filter(isToolPattern) };
}
