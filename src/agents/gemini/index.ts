import { tomlString } from '../../base/text.ts';
import type { Agent, Interaction } from '../agent.ts';
import { type Conversations, sessionStartHooks } from '../conversations.ts';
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

const conversations: Conversations = {
  historyDir: '.gemini/tmp',
  movedBy: { variable: 'GEMINI_CLI_HOME', path: '.gemini/tmp' },
  otherUses: [
    ...['-p', '--prompt', '-h', '--help', '-v', '--version', '--list-sessions'],
    ...['extensions', 'hooks', 'mcp', 'models', 'skills'],
  ],
  picks: { flags: [], withValue: ['-r', '--resume', '--session-id', '--session-file'] },
  begin: (id) => ({ args: [`--session-id=${id}`] }),
  resume: (id, history) => {
    const chats = history.list('.').flatMap((project) => history.list(`${project}/chats`));
    return chats.some((name) => name.includes(`-${id.slice(0, 8)}.json`)) ? { args: [`--resume=${id}`] } : undefined;
  },
  // A prompt that comes any earlier is sent without the history.
  loaded: /^(✦| >) \S/m,
  follow: (_folder, command) => ({
    settings: { '.gemini/settings.json': sessionStartHooks(command, 'clear', 'resume') },
  }),
  transcripts,
};

const interaction: Interaction = {
  status,
  conversations,
  firstPrompt: (text) => [`--prompt-interactive=${text}`],
};

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  command: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  yolo: { args: ['--approval-mode', 'yolo'], unless: ['--approval-mode', '--yolo', '-y'] },
  interaction,
  ungated: {
    '.gemini/settings.json': {
      tools: { allowed: ['run_shell_command', 'write_file', 'replace', 'web_fetch'] },
      security: { auth: { selectedType: 'gemini-api-key' } },
    },
  },
  hosts: {
    model: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com'],
    signIn: ['oauth2.googleapis.com', 'www.googleapis.com'],
    quiet: ['play.googleapis.com'],
  },
  disallowTools,
  providerTools: ['WebSearch', 'WebFetch'],
  projectFiles: ['.gemini'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
