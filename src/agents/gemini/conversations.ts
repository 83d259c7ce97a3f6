import { type Conversations, sessionStartHooks } from '../conversations.ts';

export const conversations: Conversations = {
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
};
