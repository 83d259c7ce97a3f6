import { type Conversations, sessionStartHooks } from '../conversations.ts';

export const conversations: Conversations = {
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
};
