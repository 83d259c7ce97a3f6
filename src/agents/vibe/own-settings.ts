import type { Tree } from '../home.ts';
import type { Quirks } from '../quirks.ts';
import { textAt, textsAt, treeAt } from '../tree.ts';
import { SETTINGS_FILE, TRUST_FILE } from './home.ts';

const YOLO_AGENT = 'auto-approve';

export const ownSettings: Quirks['ownSettings'] = {
  file: SETTINGS_FILE,
  userFiles: () => [SETTINGS_FILE],
  envFile: '.vibe/.env',
  restrictions: [
    'tools',
    'session_logging.enabled',
    'enabled_*',
    'disabled_*',
    'enable_connectors',
    'connectors',
    'vibe_code_enabled',
  ],
  restrictingVariables: /^VIBE_((EN|DIS)ABLED_\w+|ENABLE_CONNECTORS)$/,
  trust: {
    file: TRUST_FILE,
    decisions: (tree) =>
      ['trusted', 'untrusted'].flatMap((key) =>
        textsAt(tree, key).map((folder) => ({ folder, isTrusted: key === 'trusted' })),
      ),
  },
  providers: ['providers', 'models', 'compaction_model'],
  ignored: ['enable_auto_update', 'enable_update_checks', 'enable_telemetry', 'applied_migrations', 'session_logging'],
  leftBehind: ['.vibe/tools', '.vibe/hooks.toml'],
  normalize,
  forbidsYolo: (settings) => {
    const enabled = textsAt(settings, 'enabled_agents');
    if (enabled.length > 0) return namesYoloAgent(enabled) ? undefined : 'enabled_agents';
    return namesYoloAgent(textsAt(settings, 'disabled_agents')) ? 'disabled_agents' : undefined;
  },
  overriddenByYolo: (settings) =>
    toolsWhere(settings, (tool) => textsAt(tool, 'denylist').length > 0).map((name) => `tools.${name}.denylist`),
};

/** Under yolo Vibe never looks at a tool's permission, so a tool that may never run is taken away instead. */
function normalize(settings: Tree): Tree {
  const never = toolsWhere(settings, (tool) => textAt(tool, 'permission') === 'never');
  return never.length > 0
    ? { ...settings, disabled_tools: [...textsAt(settings, 'disabled_tools'), ...never] }
    : settings;
}

function toolsWhere(settings: Tree, test: (tool: unknown) => boolean): string[] {
  return Object.entries(treeAt(settings, 'tools')).flatMap(([name, tool]) => (test(tool) ? [name] : []));
}

function namesYoloAgent(patterns: string[]): boolean {
  return patterns.some(
    (pattern) => pattern === YOLO_AGENT || (pattern.endsWith('*') && YOLO_AGENT.startsWith(pattern.slice(0, -1))),
  );
}
