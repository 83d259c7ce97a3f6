import { tomlString } from '../../base/toml-string.ts';
import { isToolPattern, ownToolNames, type ToolRestriction, type ToolSituation } from '../tools.ts';

const POLICY_FILE = '.sandmux/gemini-policy.toml';

const OWN_NAMES = {
  Bash: ['run_shell_command'],
  Read: ['read_file', 'read_many_files'],
  Write: ['write_file'],
  Edit: ['replace'],
  Glob: ['glob'],
  Grep: ['grep_search'],
  WebSearch: ['google_web_search'],
  WebFetch: ['web_fetch'],
};

export function disallowTools(names: string[], { home }: ToolSituation): ToolRestriction {
  const rules = ownToolNames(names, OWN_NAMES)
    .filter((name) => !isToolPattern(name))
    .map((name) => `[[rule]]\ntoolName = ${tomlString(name)}\ndecision = "deny"\npriority = 999\n`);
  return {
    args: [`--admin-policy=${home}/${POLICY_FILE}`],
    files: { [POLICY_FILE]: rules.join('\n') },
    unsupported: names.filter(isToolPattern),
  };
}
