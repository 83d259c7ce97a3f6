import type { Agent, InstructionRoute, Interaction } from '../agent.ts';
import { type Conversations, sessionStartHooks } from '../conversations.ts';
import { takeOption } from '../options.ts';
import { home, setUp, signIn } from './home.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { schedule } from './schedule.ts';
import { status } from './status.ts';
import { transcripts } from './transcripts.ts';

const FLAG = '--append-system-prompt';

const instruction: InstructionRoute = {
  args: (text) => [FLAG, text],
  viaFile: (text, { home, id }) => {
    const path = `.sandmux/instruction-${id}.md`;
    return { path, content: text, args: [`${FLAG}-file`, `${home}/${path}`] };
  },
  fileOptions: [`${FLAG}-file`],
  takeOwn: (args) => {
    const { value, rest } = takeOption(args, [FLAG]);
    return { text: value, rest };
  },
};

const conversations: Conversations = {
  historyDir: '.claude/projects',
  movedBy: { variable: 'CLAUDE_CONFIG_DIR', path: 'projects' },
  otherUses: [
    ...['-p', '--print', '-h', '--help', '-v', '--version', 'agents', 'attach', 'auth', 'doctor', 'install'],
    ...['mcp', 'plugin', 'plugins', 'setup-token', 'update', 'upgrade'],
  ],
  picks: { flags: ['-c', '--continue', '--fork-session'], withValue: ['-r', '--resume', '--session-id'] },
  begin: (id) => ({ args: [`--session-id=${id}`] }),
  resume: (id, history) => {
    const saved = history.list('.').some((project) => history.list(project).includes(`${id}.jsonl`));
    return saved ? { args: [`--resume=${id}`] } : undefined;
  },
  // A plug-in, because a second `--settings` would take the place of the user's.
  follow: (folder, command) => ({
    files: {
      '.claude-plugin/plugin.json': JSON.stringify({ name: 'sandmux' }),
      'hooks/hooks.json': JSON.stringify(sessionStartHooks(command, '')),
    },
    args: [`--plugin-dir=${folder}`],
  }),
  renewInstruction: ['--system-prompt-snapshot', 'off'],
  transcripts,
  schedule,
};

const interaction: Interaction = { status, conversations, firstPrompt: (text) => ['--', text] };

export const claude: Agent = {
  name: 'claude',
  title: 'Claude Code',
  command: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  yolo: {
    args: ['--dangerously-skip-permissions'],
    unless: ['--dangerously-skip-permissions', '--permission-mode'],
    off: ['--permission-mode', 'default'],
  },
  instruction,
  interaction,
  ungated: { '.claude/settings.json': { permissions: { defaultMode: 'bypassPermissions' } } },
  hosts: {
    model: ['api.anthropic.com'],
    signIn: ['platform.claude.com', 'console.anthropic.com', 'claude.ai', 'claude.com'],
    quiet: ['downloads.claude.ai', 'statsig.anthropic.com', '*.datadoghq.com', '*.sentry.io'],
  },
  // Given as separate words, the names would swallow the arguments after them.
  disallowTools: (names) => ({ args: [`--disallowedTools=${names.join(',')}`] }),
  providerTools: ['WebSearch'],
  projectFiles: ['.claude', '.mcp.json'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
