import { normalize } from 'node:path';
import { record, refine, string } from 'zod/mini';
import { AGENT_NAMES } from '../agents/agent.ts';
import type { Entry } from '../agents/entry.ts';
import { keyBytes } from '../agents/keys.ts';
import { MCP_FORMAT_NAMES } from '../agents/mcp-formats.ts';
import { safePattern } from '../agents/pattern.ts';
import { DEFAULT_STATUS_ROWS } from '../agents/status-rules.ts';
import { innerPath, line, readDomain } from './entry-types.ts';
import type { Key } from './schema.ts';
import { VARIABLE_NAME } from './secrets.ts';
import { fold } from './suggest.ts';
import {
  argument,
  choice,
  count,
  flag,
  listOf,
  listOrTable,
  matching,
  prose,
  type ValueType,
  word,
} from './value-types.ts';

/** Such a name is typed as a command, and becomes part of a file's name. */
export const AGENT_NAME = /^[A-Za-z0-9][\w-]{0,31}$/;
export const AGENT_NAME_RULE =
  'up to 32 ASCII letters, digits, dashes and underscores, starting with a letter or digit';

/** Its `choices` are only the built-in agents. Whether a name is defined is checked once all files are read. */
export const agentName: ValueType<string> = {
  ...word(
    'the name of an agent',
    (text) => AGENT_NAMES.find((name) => fold(name) === fold(text)) ?? AGENT_NAME.exec(text.trim())?.[0],
  ),
  form: 'choice',
  choices: AGENT_NAMES,
};

const MAX_PATTERN_LENGTH = 1000;

const words = listOf(argument);
const variableName = matching("a variable's name, without its value", VARIABLE_NAME);
const assignments = listOrTable(
  word('"NAME=value"', (text) => (/^[A-Za-z_]\w*=/.test(text) ? text : undefined)),
  '=',
);
const host = word('a host with no scheme, port or path, or "*.host"', (text) =>
  text.includes('@') ? undefined : readDomain(text),
);
const homePath = word('a path below the home, such as ".mytool"', (text) => readHomePath(text)?.replace(/\/$/, ''));

const pattern: ValueType<string> = {
  schema: prose.schema.check(
    refine((text) => patternFault(text) === undefined, { error: ({ input }) => patternFault(String(input)) }),
  ),
  takes: 'a regular expression',
  form: 'word',
};

const files: ValueType<Record<string, string>> = {
  schema: record(string(), prose.schema).check(
    refine(
      (table) => Object.keys(table).every((path) => readHomePath(path) === path && !path.endsWith('/')),
      'Name each file by its path below the home, without ~/ in front, such as ".mytool/settings.json".',
    ),
  ),
  takes: 'a table of paths below the home, each with its text',
  form: 'table',
};

/** The keys of `[agents.NAME]`. */
export const AGENT_KEYS = {
  command: { type: line, help: 'The program to start: a name on PATH, or a path. A new agent needs this or extends.' },
  args: { type: words, help: 'Arguments that the agent gets at every launch.' },
  extends: { type: agentName, help: 'The agent whose keys this one starts from.' },
  title: { type: line, help: 'What messages call it, in place of its name.' },
  subcommand: { type: words, help: 'Words that come straight after the command, such as "chat".' },
  env: { type: assignments, help: 'Variables that the agent gets at every launch.' },
  files: {
    type: files,
    help: "Files for the sandbox's home. A JSON or TOML file in state_dir is laid over the one that is there.",
  },
  install: { type: line, help: 'The command that installs it, which is shown when the program is missing.' },
  tested_version: { type: line, help: 'The version that this entry was tried on.' },

  yolo_args: { type: words, help: 'Arguments that skip its permission prompts.' },
  yolo_env: { type: assignments, help: 'Variables that skip its permission prompts.' },
  no_yolo_args: { type: words, help: 'Arguments that bring the prompts back, where it does not ask by default.' },
  mode_options: {
    type: words,
    help: 'Options with which you choose a permission mode yourself, so that yolo_args are left out. Without this key, those in yolo_args.',
  },
  instruction_args: {
    type: holding(words, 'text', 'quoted_text'),
    help: 'Arguments that add {text} to its system prompt. {quoted_text} is the same as a JSON or TOML string.',
  },
  instruction_file_args: {
    type: holding(words, 'file'),
    help: 'The same for a {file}. It is used where the text is too long for an argument, or instruction_args is not set.',
  },
  prompt_args: { type: holding(words, 'text'), help: 'Arguments that give it {text} as a first prompt, for `run`.' },
  model_args: { type: holding(words, 'model'), help: 'Arguments that choose the {model} of --model.' },
  model_env: { type: holding(assignments, 'model'), help: 'Variables that choose the {model} of --model.' },

  model_hosts: {
    type: listOf(host),
    help: 'Where its models are. It can always reach them, and only they get its key.',
  },
  sign_in_hosts: { type: listOf(host), help: 'Further hosts that it can always reach, to sign in.' },
  quiet_hosts: { type: listOf(host), help: 'Hosts for telemetry and updates, which are refused without a question.' },
  key_variables: {
    type: listOf(variableName),
    help: 'Your variables that may hold its key. It gets the first that is set.',
  },
  pass_key_as: { type: variableName, help: 'The variable in which the program expects the key, if that is another.' },
  base_url_variable: { type: variableName, help: 'The variable that points it at another address for its models.' },
  base_url: {
    type: word('an address that starts with https:// or http://, with no password', readUrl),
    help: 'That address. It gets the key in place of model_hosts.',
  },
  passed_variables: {
    type: listOf(matching('a variable\'s name, or a start of one such as "MYTOOL_*"', /^[A-Za-z_]\w*\*?$/)),
    help: 'Your variables that tune it and hold no secret. They are passed on as they are.',
  },
  login_args: { type: words, help: 'Arguments that sign it in, for `sandmux login`.' },
  credential_files: { type: listOf(homePath), help: 'The files in state_dir that a sign-in writes.' },
  token_urls: {
    type: listOf(matching('a host and a path in lower case, with no scheme', /^[a-z\d.-]+\/[^\sA-Z]*$/)),
    help: "Where a sign-in's tokens are issued and refreshed.",
  },

  state_dir: {
    type: homePath,
    help: 'Its folder in the home. A session holds that in RAM, and saves it without secrets.',
  },
  history_paths: {
    type: listOf(innerPath),
    help: 'Names in state_dir that go to the disk as they are written. That of a folder ends in a slash.',
  },
  volatile_paths: { type: listOf(innerPath), help: 'Names in state_dir that are never saved.' },
  prompt_file: {
    type: word('a Markdown file below the home', (text) => (/\.md$/i.test(text) ? readHomePath(text) : undefined)),
    help: "Its global prompt file. Yours comes along, and the sandbox's notices are added to it.",
  },
  project_files: { type: listOf(innerPath), help: 'Its settings in a project, which every sandbox gets read-only.' },

  session_args: { type: words, help: 'Arguments that begin a conversation with the UUID {id}.' },
  session_env: { type: assignments, help: 'Variables that do the same.' },
  resume_args: { type: words, help: 'Arguments that go on with the conversation {id}.' },
  resume_env: { type: assignments, help: 'Variables that do the same.' },
  history_dir: { type: homePath, help: 'The folder of its conversations.' },
  history_file: {
    // More would make a match as slow as a bad pattern.
    type: matching('a relative path with at most three * in each name', /^(?!\/|(.*\/)?([^/*]*\*){4})[^\r\n]+$/),
    help: 'The file in history_dir that shows that a conversation was saved, with {id}, {short_id} and *.',
  },
  transcript_format: {
    type: choice(['claude', 'codex', 'gemini', 'opencode', 'vibe', 'copilot', 'qwen', 'pi']),
    help: 'The agent in whose format it saves conversations.',
  },
  loaded_pattern: {
    type: pattern,
    help: 'Shows that a resumed conversation has loaded, if its input box comes first.',
  },
  headless_args: { type: words, help: 'Options and subcommands with which it holds no conversation on a screen.' },
  resume_options: { type: words, help: 'Options with which you pick a conversation yourself, and that take a value.' },
  resume_flags: { type: words, help: 'The same, without a value.' },
  interrupt_keys: {
    type: listOf(word('a key: Escape, Enter, Tab, Space, one such as C-c, or one character', readKey)),
    help: 'The keys that end a turn.',
  },

  working_pattern: { type: pattern, help: 'Is at the foot of its screen while it works.' },
  working_title_pattern: { type: pattern, help: "Is in its terminal's title while it works." },
  waiting_pattern: { type: pattern, help: 'Is at the foot of its screen while it waits for an answer.' },
  waiting_title_pattern: { type: pattern, help: "Is in its terminal's title while it waits for an answer." },
  failed_pattern: { type: pattern, help: 'Is on its screen after a turn has failed. The first group is the message.' },
  input_pattern: { type: pattern, help: 'The start of the row that you type in, with any placeholder text.' },
  sent_pattern: {
    type: pattern,
    help: 'The start of a prompt that was sent. An error above the last one is old. Without this key, input_pattern.',
  },
  reports_status: {
    type: flag,
    help: 'Whether it tells its terminal its state (OSC 7501), so that `agent test` expects every state without patterns.',
  },
  status_rows: {
    type: count,
    default: DEFAULT_STATUS_ROWS,
    help: 'How many rows with text make the foot of its screen.',
  },

  mcp_format: {
    type: choice(MCP_FORMAT_NAMES),
    help: 'The agent in whose format it reads MCP servers.',
  },
  mcp_args: { type: holding(words, 'file'), help: 'Arguments that give it a {file} of MCP servers.' },
  mcp_env: { type: holding(assignments, 'file'), help: 'Variables that do the same.' },
  mcp_file: { type: homePath, help: 'Its settings file, to which MCP servers are added.' },

  mock_args: { type: words, help: 'Arguments that point it at the mock model at {url}, for `sandmux agent test`.' },
  mock_env: { type: assignments, help: 'Variables that do the same.' },
  mock_files: { type: files, help: 'Files that do the same.' },
} as const satisfies { [Name in keyof Required<Entry>]: Key<Required<Entry>[Name]> };

/** A list that is empty, or has one of these placeholders. */
function holding(type: ValueType<string[]>, ...names: string[]): ValueType<string[]> {
  const holds = (list: string[]): boolean =>
    list.length === 0 || names.some((name) => list.some((entry) => entry.includes(`{${name}}`)));
  return { ...type, schema: type.schema.check(refine(holds, `Put {${names[0]}} where the ${names[0]} goes.`)) };
}

function readHomePath(text: string): string | undefined {
  const path = normalize(text.replace(/^~\//, ''));
  return /^([/~]|\.\.?(\/|$))/.test(path) ? undefined : path;
}

function readUrl(text: string): string | undefined {
  const url = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  return url && !url.username && !url.password ? text : undefined;
}

function readKey(text: string): string | undefined {
  return keyBytes(text) && text;
}

function patternFault(text: string): string | undefined {
  if (text.length > MAX_PATTERN_LENGTH) return `A pattern has at most ${MAX_PATTERN_LENGTH} characters.`;
  try {
    return safePattern(text).test('') ? 'That matches any screen. Make it need some text.' : undefined;
  } catch (error) {
    if (/\(\?<?[=!]|\\[1-9]/.test(text)) return 'A pattern cannot look ahead, look behind or refer to a group.';
    const why = (error as Error).message.replace(/^error parsing regexp: |: `.*/gs, '');
    return `That is not a usable regular expression: ${why}. Put a backslash before a ( [ * + or ? that is meant as text.`;
  }
}
