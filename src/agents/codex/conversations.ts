import type { Conversations, History } from '../conversations.ts';

/** Codex cannot be given an id, but it can show most of one in the title. */
const ID_IN_TITLE = ['-c', 'tui.terminal_title=["spinner","project","session-id"]'];

export const conversations: Conversations = {
  historyDir: '.codex/sessions',
  movedBy: { variable: 'CODEX_HOME', path: 'sessions' },
  otherUses: [
    ...['-h', '--help', '-V', '--version', 'agents', 'app-server', 'doctor', 'e', 'exec', 'login', 'logout'],
    ...['mcp', 'plugin', 'review', 'sandbox', 'update'],
  ],
  picks: { flags: ['--last', '--all'], withValue: ['resume', 'fork'] },
  begin: () => ({ args: ID_IN_TITLE }),
  resume: (start, history) => {
    const ids = rollouts(history).map((name) => /([\da-f-]{36})\.jsonl/.exec(name)?.[1]);
    const id = ids.find((candidate) => candidate?.startsWith(start));
    return id ? { subcommand: ['resume', id], args: ID_IN_TITLE } : undefined;
  },
  idInTitle: /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{4,12}(?!.*\|)/,
};

/** They lie in folders by year, month and day. */
function rollouts(history: History): string[] {
  const inside = (paths: string[]): string[] =>
    paths.flatMap((path) => history.list(path).map((name) => `${path}/${name}`));
  return inside(inside(inside(history.list('.'))));
}
