import type { Quirks } from '../quirks.ts';
import { showsDialog } from '../status-rules.ts';
import { isToolPattern, ownToolNames, type ToolRestriction, type ToolSituation } from '../tools.ts';
import { textsAt } from '../tree.ts';
import { home, setUp } from './home.ts';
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

export const vibe: Quirks = {
  // Its spinner stays up during a dialog.
  status: () => ({ asking: showsDialog, askingAtWork: showsDialog }),
  conversations: { movedBy: { variable: 'VIBE_HOME', path: 'logs/session' } },
  ungated: { '.vibe/config.toml': { default_agent: 'auto-approve' } },
  disallowTools,
  providerTools: ['WebSearch'],
  home,
  models,
  ownSettings,
  setUp,
};
