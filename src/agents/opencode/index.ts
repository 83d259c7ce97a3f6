import type { Agent, Interaction } from '../agent.ts';
import type { Conversations } from '../conversations.ts';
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

/**
 * OpenCode neither takes an id nor shows one, and with a plug-in it does not start until it has reached npm. So each
 * session has a database of its own, whose last conversation is the session's.
 */
const conversations: Conversations = {
  historyDir: '.local/share/opencode/storage',
  movedBy: { variable: 'XDG_DATA_HOME', path: 'opencode/storage' },
  otherUses: [
    ...['-h', '--help', '-v', '--version', 'acp', 'attach', 'auth', 'export', 'import', 'mcp', 'models', 'run'],
    ...['serve', 'session', 'stats', 'upgrade', 'web'],
  ],
  picks: { flags: ['-c', '--continue', '--fork'], withValue: ['-s', '--session'] },
  begin: (id) => ({ env: { OPENCODE_DB: `storage/${database(id)}` } }),
  resume: (id, history) =>
    history.list('.').includes(database(id))
      ? { args: ['--continue'], env: { OPENCODE_DB: `storage/${database(id)}` } }
      : undefined,
  loaded: /^ +▣ /m,
};

function database(id: string): string {
  return `sandmux-${id}.db`;
}

const interaction: Interaction = { status, conversations, firstPrompt: (text) => [`--prompt=${text}`] };

export const opencode: Agent = {
  name: 'opencode',
  title: 'OpenCode',
  command: 'opencode',
  install: 'npm install -g opencode-ai',
  yolo: { env: { OPENCODE_PERMISSION: '{"*":"allow"}' }, unless: [] },
  interaction,
  hosts: {
    model: ['opencode.ai'],
    signIn: [],
    quiet: ['models.opencode.ai', 'models.dev'],
  },
  disallowTools,
  providerTools: [],
  projectFiles: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  home,
  signIn,
  models,
  ownSettings,
  setUp,
};
