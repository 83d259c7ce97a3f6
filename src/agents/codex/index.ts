import { tomlString } from '../../base/text.ts';
import type { Agent, InstructionRoute, Interaction } from '../agent.ts';
import type { Conversations } from '../conversations.ts';
import { takeOption } from '../options.ts';
import { boxAtCursor, paragraphAt, showsDialog, type StatusRules } from '../status-rules.ts';
import { ownToolNames, type ToolRestriction } from '../tools.ts';
import { home, setUp, signIn } from './home.ts';
import { models } from './models.ts';
import { configValue, ownSettings } from './own-settings.ts';
import { rollouts, transcripts } from './transcripts.ts';

/** Codex has no list of refused tools, only a switch for some of them. */
const SWITCHES = new Map([
  ['web_search', ['--config', 'web_search="disabled"']],
  ['shell', ['--disable', 'shell_tool']],
  ['apps', ['--disable', 'apps']],
]);

function disallowTools(names: string[]): ToolRestriction {
  const own = ownToolNames(names, {
    WebSearch: ['web_search'],
    WebFetch: ['web_search'],
    Bash: ['shell'],
    Apps: ['apps'],
  });
  return {
    args: own.flatMap((name) => SWITCHES.get(name) ?? []),
    unsupported: own.filter((name) => !SWITCHES.has(name)),
  };
}

const KEY = 'developer_instructions';

const instruction: InstructionRoute = {
  // Codex reads the value as TOML first, so bare text such as `true` or `"a" # c` would not arrive as written.
  args: (text) => ['--config', `${KEY}=${tomlString(text)}`],
  viaFile: (text, { id }) => ({
    path: `.codex/sandmux-${id}.config.toml`,
    content: `${KEY} = ${tomlString(text)}\n`,
    args: ['--profile', `sandmux-${id}`],
  }),
  fileOptions: ['--profile', '-p'],
  takeOwn: (args) => {
    const { value, rest } = takeOption(args, ['--config', '-c'], (pair) => pair.split('=')[0]?.trim() === KEY);
    return { text: value && decode(value.slice(value.indexOf('=') + 1)), rest };
  },
};

function decode(raw: string): string {
  const value = configValue(raw);
  return typeof value === 'string' ? value : raw;
}

/** Codex cannot be given an id, but it can show most of one in the title. */
const ID_IN_TITLE = ['-c', 'tui.terminal_title=["spinner","project","session-id"]'];

const conversations: Conversations = {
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
  transcripts,
};

const status: StatusRules = {
  workingTitle: /[\u2800-\u28ff]/,
  asking: (view) => view.title.includes('Action Required') || showsDialog(view),
  // Earlier prompts and a dialog's selected option have the same mark, but never the cursor.
  inputBox: (view) => (view.cursor.visible ? boxAtCursor(view, /^[›»!] ?/) : undefined),
  dialogTop: (rows) => rows.findLastIndex((row) => /^(?!› \d+\. )\S|^\s+▸/.test(row)) + 1,
  // Its report says that a turn failed, and only the screen says why.
  failure: ({ rows, cursor }) => errorAbove(rows, cursor.y),
  // At a subscription's limit it offers a cheaper model.
  failureDialog: ({ rows }) => {
    const keep = rows.findLastIndex((row) => /^[› ] \d\. Keep current model\s*$/.test(row));
    const message = errorAbove(rows, keep);
    return message === undefined ? undefined : { message, giveUp: rows[keep]?.charAt(2) ?? '' };
  },
};

/** The last entry of the conversation above that row, if it is an error. */
function errorAbove(rows: string[], end: number): string | undefined {
  const last = rows.findLastIndex((row, y) => y < end && /^([■•] |› (?!\d\. ))/.test(row));
  return /^■ (?!Conversation interrupted)/.test(rows[last] ?? '') ? paragraphAt(rows, last) : undefined;
}

const interaction: Interaction = {
  status,
  conversations,
  helpers: ['codex-code-mode'],
  firstPrompt: (text) => ['--', text],
};

export const codex: Agent = {
  name: 'codex',
  title: 'Codex',
  command: 'codex',
  install: 'npm install -g @openai/codex',
  yolo: {
    args: ['--dangerously-bypass-approvals-and-sandbox'],
    unless: [
      '--dangerously-bypass-approvals-and-sandbox',
      '--yolo',
      '--full-auto',
      '--ask-for-approval',
      '-a',
      '--sandbox',
      '-s',
    ],
  },
  instruction,
  interaction,
  ungated: { '.codex/config.toml': { approval_policy: 'never', sandbox_mode: 'danger-full-access' } },
  hosts: {
    model: ['api.openai.com', 'chatgpt.com'],
    signIn: ['auth.openai.com'],
    // The first serves the tip that it shows at its start.
    quiet: ['raw.githubusercontent.com', 'ab.chatgpt.com', '*.sentry.io'],
  },
  disallowTools,
  providerTools: ['WebSearch', 'Apps'],
  projectFiles: ['.codex'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
