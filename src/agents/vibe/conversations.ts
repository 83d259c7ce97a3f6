import type { Conversations } from '../conversations.ts';

/** Vibe takes no id, but it looks only at the conversations whose folders have its prefix. So each session has its own. */
export const conversations: Conversations = {
  historyDir: '.vibe/logs/session',
  movedBy: { variable: 'VIBE_HOME', path: 'logs/session' },
  otherUses: ['-p', '--prompt', '-h', '--help', '-v', '--version', '--setup', '--check-upgrade'],
  picks: { flags: ['-c', '--continue'], withValue: ['--resume'] },
  begin: (id) => ({ env: withPrefix(id) }),
  resume: (id, history) =>
    history.list('.').some((name) => name.startsWith(prefix(id)))
      ? { args: ['--continue'], env: withPrefix(id) }
      : undefined,
};

/** It begins like the usual one, so that `--resume` in another session lists these conversations too. */
function prefix(id: string): string {
  return `session_${id}`;
}

function withPrefix(id: string): Record<string, string> {
  return { VIBE_SESSION_LOGGING: JSON.stringify({ session_prefix: prefix(id) }) };
}
