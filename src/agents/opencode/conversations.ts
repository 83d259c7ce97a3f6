import type { Conversations } from '../conversations.ts';

/**
 * OpenCode neither takes an id nor shows one, and with a plug-in it does not start until it has reached npm. So each
 * session has a database of its own, whose last conversation is the session's.
 */
export const conversations: Conversations = {
  historyDir: '.local/share/opencode/storage',
  movedBy: { variable: 'XDG_DATA_HOME', path: 'opencode/storage' },
  otherUses: [
    ...['-h', '--help', '-v', '--version', 'acp', 'attach', 'auth', 'export', 'import', 'mcp', 'models', 'run'],
    ...['serve', 'session', 'stats', 'upgrade', 'web'],
  ],
  picks: { flags: ['-c', '--continue', '--fork'], withValue: ['-s', '--session'] },
  begin: (id) => ({ env: { OPENCODE_DB: `storage/${database(id)}` } }),
  resume: (id, history) =>
    history.list('.').includes(database(id))
      ? { args: ['--continue'], env: { OPENCODE_DB: `storage/${database(id)}` } }
      : undefined,
  loaded: /^ +▣ /m,
};

function database(id: string): string {
  return `sandmux-${id}.db`;
}
