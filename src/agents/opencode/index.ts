import type { Quirks } from '../quirks.ts';
import { isToolPattern, ownToolNames, type ToolRestriction, type ToolSituation } from '../tools.ts';
import { merged, treeAt } from '../tree.ts';
import { home, signIn } from './home.ts';
import { models } from './models.ts';
import { ownSettings } from './own-settings.ts';
import { SESSION_CONFIG, setUp } from './set-up.ts';
import { status } from './status.ts';

const BUILT_IN_AGENTS = ['build', 'plan', 'general', 'explore'];

function disallowTools(names: string[], { home, settings }: ToolSituation): ToolRestriction {
  const own = ownToolNames(names, { Write: ['edit'] }).filter((name) => !isToolPattern(name));
  const permission = Object.fromEntries(own.map((name) => [name.toLowerCase(), 'deny']));
  // The last matching rule wins, and only an agent's own rules come after yolo's.
  const agent = Object.fromEntries(
    [...BUILT_IN_AGENTS, ...Object.keys(treeAt(settings, 'agent'))].map((name) => [name, { permission }]),
  );
  return {
    env: { OPENCODE_CONFIG: `${home}/${SESSION_CONFIG}` },
    files: { [SESSION_CONFIG]: JSON.stringify(merged(settings, { permission, agent })) },
    unsupported: names.filter(isToolPattern),
  };
}

export const opencode: Quirks = {
  status,
  conversations: { movedBy: { variable: 'XDG_DATA_HOME', path: 'opencode/storage' } },
  disallowTools,
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
