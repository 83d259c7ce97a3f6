import { tomlString } from '../../base/text.ts';
import { takeOption } from '../options.ts';
import type { Pattern } from '../pattern.ts';
import type { Quirks } from '../quirks.ts';
import { boxAtCursor, paragraphAt, showsDialog } from '../status-rules.ts';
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

const instruction: Quirks['instruction'] = {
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

const conversations: Quirks['conversations'] = {
  movedBy: { variable: 'CODEX_HOME', path: 'sessions' },
  wholeId: (start, history) =>
    rollouts(history)
      .map((name) => /([\da-f-]{36})\.jsonl/.exec(name)?.[1])
      .find((id) => id?.startsWith(start)) ?? start,
  idInTitle: /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{4,12}(?!.*\|)/,
  transcripts,
};

const status: Quirks['status'] = (patterns) => ({
  asking: showsDialog,
  // Earlier prompts and a dialog's selected option have the same mark, but never the cursor.
  inputBox: (view) => (view.cursor.visible ? boxAtCursor(view, patterns.get('input_pattern')) : undefined),
  dialogTop: (rows) => rows.findLastIndex((row) => /^(?!› \d+\. )\S|^\s+▸/.test(row)) + 1,
  // Its report says that a turn failed, and only the screen says why.
  failure: ({ rows, cursor }) => errorAbove(rows, cursor.y, patterns.get('failed_pattern')),
  // At a subscription's limit it offers a cheaper model.
  failureDialog: ({ rows }) => {
    const keep = rows.findLastIndex((row) => /^[› ] \d\. Keep current model\s*$/.test(row));
    const message = errorAbove(rows, keep, patterns.get('failed_pattern'));
    return message === undefined ? undefined : { message, giveUp: rows[keep]?.charAt(2) ?? '' };
  },
});

/** The last entry of the conversation above that row, if it is an error. */
function errorAbove(rows: string[], end: number, failed: Pattern): string | undefined {
  const last = rows.findLastIndex((row, y) => y < end && /^([■•] |› (?!\d\. ))/.test(row));
  const row = rows[last] ?? '';
  return failed.test(row) && !row.includes('Conversation interrupted') ? paragraphAt(rows, last) : undefined;
}

export const codex: Quirks = {
  instruction,
  status,
  conversations,
  helpers: ['codex-code-mode'],
  ungated: { '.codex/config.toml': { approval_policy: 'never', sandbox_mode: 'danger-full-access' } },
  disallowTools,
  providerTools: ['WebSearch', 'Apps'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
