import { shippedEntry } from './shipped.ts';
import { fillEnv } from './templates.ts';

/** One agent as data: the keys of `[agents.NAME]`. `config/agent-keys.ts` checks and explains each. */
export interface Entry {
  extends?: string;
  title?: string;
  command?: string;
  subcommand?: string[];
  args?: string[];
  env?: string[];
  files?: Record<string, string>;
  install?: string;
  tested_version?: string;

  yolo_args?: string[];
  yolo_env?: string[];
  no_yolo_args?: string[];
  mode_options?: string[];
  instruction_args?: string[];
  instruction_file_args?: string[];
  prompt_args?: string[];
  model_args?: string[];
  model_env?: string[];

  model_hosts?: string[];
  sign_in_hosts?: string[];
  quiet_hosts?: string[];
  key_variables?: string[];
  pass_key_as?: string;
  base_url_variable?: string;
  base_url?: string;
  passed_variables?: string[];
  login_args?: string[];
  credential_files?: string[];
  token_urls?: string[];

  state_dir?: string;
  history_paths?: string[];
  volatile_paths?: string[];
  prompt_file?: string;
  project_files?: string[];

  session_args?: string[];
  session_env?: string[];
  resume_args?: string[];
  resume_env?: string[];
  history_dir?: string;
  history_file?: string;
  transcript_format?: string;
  loaded_pattern?: string;
  headless_args?: string[];
  resume_options?: string[];
  resume_flags?: string[];
  interrupt_keys?: string[];

  working_pattern?: string;
  working_title_pattern?: string;
  waiting_pattern?: string;
  waiting_title_pattern?: string;
  failed_pattern?: string;
  input_pattern?: string;
  sent_pattern?: string;
  status_rows?: number;
  reports_status?: boolean;

  mcp_format?: string;
  mcp_args?: string[];
  mcp_env?: string[];
  mcp_file?: string;

  mock_args?: string[];
  mock_env?: string[];
  mock_files?: Record<string, string>;
}

/** What the settings files say of one agent, with `extends` applied. It lies on top of the shipped entry, if any. */
export interface AgentSettings extends Entry {
  /** The agent at the start of its chain of `extends`. */
  base?: string;
}

export type AgentTable = Partial<Record<string, AgentSettings>>;

/** Any other key takes the place of the one below. */
export const ADDING_KEYS: readonly string[] = ['args', 'env', 'files'];

export function layOver<Upper extends Entry>(below: Entry, above: Upper): Entry & Upper {
  return {
    ...below,
    ...above,
    args: [...(below.args ?? []), ...(above.args ?? [])],
    ...(below.env && above.env && { env: [...below.env, ...above.env] }),
    ...(below.files && above.files && { files: { ...below.files, ...above.files } }),
  };
}

/** The shipped entry with what the settings say on top. A base URL that is given in `env` counts as `base_url`. */
export function entryOf(name: string, { base, ...settings }: AgentSettings = {}): Entry {
  const entry: Entry = layOver(shippedEntry(base ?? name), settings);
  const isUrl = (assignment: string): boolean => assignment.startsWith(`${entry.base_url_variable}=`);
  const url = entry.env?.findLast(isUrl)?.replace(/^\w+=/, '');
  return {
    ...entry,
    ...(base && { title: settings.title }),
    ...(url && { base_url: settings.base_url ?? url, env: entry.env?.filter((assignment) => !isUrl(assignment)) }),
  };
}

/** The entry's `env` and base URL, as variables. */
export function entryVariables({ env, base_url: url, base_url_variable: urlVariable }: Entry): Record<string, string> {
  return { ...fillEnv(env), ...(url && urlVariable && { [urlVariable]: url }) };
}
