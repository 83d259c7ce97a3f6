import type { Tree } from '../home.ts';
import { takeOption } from '../options.ts';
import type { OwnSettings } from '../own-settings.ts';
import { textsAt, treeAt } from '../tree.ts';
import { CONFIG_DIR } from './home.ts';
import { SESSION_CONFIG } from './set-up.ts';

const NAMES = ['opencode.json', 'opencode.jsonc'];
const OF_AN_AGENT = ['permission', 'tools', 'disable', 'steps', 'maxSteps'];

export const ownSettings: OwnSettings = {
  file: SESSION_CONFIG,
  userFiles: ({ OPENCODE_CONFIG, OPENCODE_CONFIG_DIR }) => [
    ...['config.json', ...NAMES].map((name) => `${CONFIG_DIR}/${name}`),
    ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ...['.opencode', OPENCODE_CONFIG_DIR].flatMap((dir) => (dir ? NAMES.map((name) => `${dir}/${name}`) : [])),
  ],
  inlineVariable: 'OPENCODE_CONFIG_CONTENT',
  system: { dir: '/etc/opencode', files: NAMES },
  hasFileReferences: true,
  restrictions: [
    ...[
      'enabled_providers',
      'disabled_providers',
      'provider.*.whitelist',
      'provider.*.blacklist',
      'permission',
      'share',
    ],
    ...['subagent_depth', 'experimental.policies', 'experimental.primary_tools'],
    ...OF_AN_AGENT.flatMap((key) => [`agent.*.${key}`, `mode.*.${key}`]),
  ],
  restrictingVariables: /^OPENCODE_(PERMISSION|PURE|DISABLE_\w+)$/,
  providers: ['provider'],
  others: ['agent', 'mode', 'default_agent', 'command', 'compaction', 'instructions'],
  ignored: ['$schema', 'autoupdate'],
  leftBehind: ['plugin', 'plugins', 'tool', 'tools'].map((name) => `${CONFIG_DIR}/${name}`),
  normalize,
  promptFiles: (settings, env) => {
    const readsClaude = !env.OPENCODE_DISABLE_CLAUDE_CODE && !env.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT;
    // Relative ones are in the project, where OpenCode finds them by itself.
    const instructions = textsAt(settings, 'instructions').filter((path) => /^~?\//.test(path));
    return [
      [`${CONFIG_DIR}/AGENTS.md`, ...(readsClaude ? ['.claude/CLAUDE.md'] : [])],
      ...instructions.map((path) => [path]),
    ];
  },
};

/** The older `tools` become rules of `permission`, where they can be put after yolo's. */
function normalize({ tools, ...settings }: Tree, args: string[]): Tree {
  const fromTools = Object.entries(treeAt({ tools }, 'tools')).map(([name, allowed]): [string, string] => [
    ['write', 'patch'].includes(name) ? 'edit' : name,
    allowed ? 'allow' : 'deny',
  ]);
  const own = typeof settings.permission === 'string' ? { '*': settings.permission } : treeAt(settings, 'permission');
  const permission = { ...Object.fromEntries(fromTools), ...own };
  const { value: model } = takeOption(args, ['--model', '-m']);
  return { ...settings, ...(Object.keys(permission).length > 0 && { permission }), ...(model && { model }) };
}
