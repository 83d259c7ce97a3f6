import type { Agent, Interaction } from '../agent.ts';
import type { Conversations } from '../conversations.ts';
import { lastRows, showsDialog } from '../status-rules.ts';
import { isToolPattern, ownToolNames, type ToolRestriction, type ToolSituation } from '../tools.ts';
import { textsAt } from '../tree.ts';
import { home, setUp, signIn } from './home.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';

const OWN_NAMES = {
  Bash: ['bash'],
  Read: ['read_file', 'read'],
  Write: ['write_file'],
  Edit: ['search_replace', 'edit'],
  Grep: ['grep'],
  WebSearch: ['web_search'],
  WebFetch: ['web_fetch'],
};

function disallowTools(names: string[], { env, settings }: ToolSituation): ToolRestriction {
  const own = ownToolNames(names, OWN_NAMES).filter((name) => !isToolPattern(name));
  // A variable replaces the list of the same name in the settings.
  const listOf = (key: string): string[] => {
    const variable = env[`VIBE_${key.toUpperCase()}`];
    return variable ? [...variable.matchAll(/"([^"]*)"/g)].map(([, name = '']) => name) : textsAt(settings, key);
  };
  // Vibe ignores the disabled tools where some are enabled, and takes an empty list for all.
  const enabled = listOf('enabled_tools');
  const left = enabled.filter((name) => !own.includes(name));
  return {
    env: {
      VIBE_DISABLED_TOOLS: JSON.stringify([...new Set([...listOf('disabled_tools'), ...own])]),
      ...(enabled.length > 0 && { VIBE_ENABLED_TOOLS: JSON.stringify(left.length > 0 ? left : ['none']) }),
    },
    unsupported: left.some((name) => /[*?[]|^re:/.test(name)) ? names : names.filter(isToolPattern),
  };
}

/** Vibe takes no id, but it looks only at the conversations whose folders have its prefix. So each session has its own. */
const conversations: Conversations = {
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

const interaction: Interaction = {
  status: {
    // Its banner moves while it is idle, and its spinner stays up during a dialog.
    working: (view) =>
      !showsDialog(view) && lastRows(view.rows, 10).some((row) => /\(\d\w* \S+ to interrupt/.test(row)),
    asking: showsDialog,
  },
  conversations,
  firstPrompt: (text) => ['--', text],
};

export const vibe: Agent = {
  name: 'vibe',
  title: 'Vibe',
  command: 'vibe',
  install: 'uv tool install mistral-vibe',
  yolo: { args: ['--agent', 'auto-approve'], unless: ['--agent'] },
  interaction,
  ungated: { '.vibe/config.toml': { default_agent: 'auto-approve' } },
  hosts: {
    model: ['api.mistral.ai', 'codestral.mistral.ai'],
    signIn: ['console.mistral.ai'],
    quiet: [],
  },
  disallowTools,
  providerTools: ['WebSearch'],
  projectFiles: ['.vibe'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
