import { tomlString } from '../../base/text.ts';
import { sessionStartHooks } from '../conversations.ts';
import type { Quirks } from '../quirks.ts';
import { isToolPattern, ownToolNames, type ToolRestriction, type ToolSituation } from '../tools.ts';
import { home, setUp, signIn } from './home.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { status } from './status.ts';
import { transcripts } from './transcripts.ts';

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

function disallowTools(names: string[], { home }: ToolSituation): ToolRestriction {
  const rules = ownToolNames(names, OWN_NAMES)
    .filter((name) => !isToolPattern(name))
    .map((name) => `[[rule]]\ntoolName = ${tomlString(name)}\ndecision = "deny"\npriority = 999\n`);
  return {
    args: [`--admin-policy=${home}/${POLICY_FILE}`],
    files: { [POLICY_FILE]: rules.join('\n') },
    unsupported: names.filter(isToolPattern),
  };
}

const conversations: Quirks['conversations'] = {
  movedBy: { variable: 'GEMINI_CLI_HOME', path: '.gemini/tmp' },
  follow: (_folder, command) => ({
    settings: { '.gemini/settings.json': sessionStartHooks(command, 'clear', 'resume') },
  }),
  transcripts,
};

export const gemini: Quirks = {
  status,
  conversations,
  ungated: {
    '.gemini/settings.json': {
      tools: { allowed: ['run_shell_command', 'write_file', 'replace', 'web_fetch'] },
      security: { auth: { selectedType: 'gemini-api-key' } },
    },
  },
  disallowTools,
  providerTools: ['WebSearch', 'WebFetch'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
