import type { SetUp, Situation, Tree } from '../home.ts';
import { merged, textAt, textsAt, treeAt, withChanges } from '../tree.ts';
import { looseKey } from './models.ts';
import { type BuiltInProvider, providers } from './providers.ts';

/** OpenCode reads it after the global settings, and before a project's. */
export const SESSION_CONFIG = '.sandmux/opencode.json';

export function setUp(situation: Situation): SetUp {
  const { home, env, yolo } = situation;
  const config = sessionConfig(situation);
  const hasConfig = Object.keys(config).length > 0;
  const options = Object.entries(providers).flatMap(([id, provider]): [string, Tree][] => {
    const pinned = pinnedOptions(id, provider, situation);
    return pinned ? [[id, { options: pinned }]] : [];
  });
  // Where the user has taken the variable for a file of their own, the other one must do.
  const content = merged(
    env.OPENCODE_CONFIG ? config : {},
    options.length > 0 ? { provider: Object.fromEntries(options) } : {},
  );
  return {
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: 'true',
      OPENCODE_DISABLE_MODELS_FETCH: 'true',
      ...(hasConfig && { OPENCODE_CONFIG: `${home}/${SESSION_CONFIG}` }),
      ...(Object.keys(content).length > 0 && { OPENCODE_CONFIG_CONTENT: JSON.stringify(content) }),
      ...(yolo && { OPENCODE_PERMISSION: JSON.stringify({ '*': treeAt(config, 'permission')['*'] }) }),
    },
    settings: hasConfig ? { [SESSION_CONFIG]: config } : {},
    files: hasConfig ? { [SESSION_CONFIG]: JSON.stringify(config) } : {},
  };
}

function sessionConfig({ settings, yolo }: Situation): Tree {
  const permission = treeAt(settings, 'permission');
  const inProject = textsAt(settings, 'instructions').filter((path) => !/^~?\//.test(path));
  const looseKeys = Object.keys(providers).filter((id) => looseKey(settings, id));
  return withChanges(
    // The last matching rule wins, so yolo's comes first, and the user's and the project's still hold.
    yolo && !('*' in permission) ? { ...settings, permission: { '*': 'allow', ...permission } } : settings,
    [
      { path: ['instructions'], value: inProject.length > 0 ? inProject : undefined },
      ...looseKeys.map((id) => ({ path: ['provider', id, 'options', 'apiKey'], value: undefined })),
    ],
  );
}

/** The key and address to use, where the sandbox's variables do not say them, or say another agent's. */
function pinnedOptions(id: string, { variables, address }: BuiltInProvider, situation: Situation): Tree | undefined {
  const { env, own, settings, signedIn } = situation;
  const configured = treeAt(settings, `provider.${id}.options`);
  const key = variables.map((name) => own[name]).find(Boolean);
  const url = address && !configured.baseURL ? own[address.variable] : undefined;
  const isInUse = Boolean(key ?? url ?? configured.baseURL) || signedIn.includes(id);
  const keyDiffers = variables.some((name) => env[name] !== own[name]);
  const needsKey =
    keyDiffers && (!textAt(configured, 'apiKey') || looseKey(settings, id)) && (key ?? !signedIn.includes(id));
  const needsUrl = address && !configured.baseURL && env[address.variable];
  const baseURL = address && (url ? withVersion(url, address.usual) : needsUrl && address.usual);
  if (!isInUse || !(needsKey || baseURL)) return undefined;
  return { ...(needsKey && { apiKey: key ?? '' }), ...(baseURL && { baseURL }) };
}

/** Claude Code and Gemini CLI read the same variables, and want them without the version that OpenCode needs. */
function withVersion(url: string, usual: string): string {
  if (usual === providers.openai?.address?.usual) return url;
  return url.replace(/(\/v1(beta)?)?\/*$/, new URL(usual).pathname);
}
