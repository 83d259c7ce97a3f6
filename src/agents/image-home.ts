import { tomlString } from '../base/text.ts';
import { isTree, type Tree } from './home.ts';
import { agents } from './table.ts';

/**
 * The files and variables that make every agent start with no onboarding and no permission gate in an image that is
 * run without sandmux. File paths are relative to `home`.
 */
export function imageHomeDefaults(home: string): { files: Record<string, string>; env: Record<string, string> } {
  const files: Record<string, string> = {};
  const env: Record<string, string> = {};
  for (const agent of [agents.claude, agents.codex, agents.gemini, agents.opencode, agents.vibe]) {
    const setUp = agent.setUp({
      home,
      lastingHome: home,
      trustedDirs: [home],
      env: {},
      own: {},
      signedIn: [],
      settings: {},
      yolo: false,
      files: [],
    });
    Object.assign(env, setUp.env, agent.yolo.env);
    for (const [path, tree] of Object.entries(setUp.settings ?? {})) {
      const settings = { ...tree, ...agent.ungated?.[path] };
      files[path] = path.endsWith('.toml') ? toToml(settings) : `${JSON.stringify(settings, null, 2)}\n`;
    }
    for (const [alias, path] of Object.entries(agent.home.aliases ?? {})) files[alias] = files[path] ?? '';
  }
  return { files, env };
}

/** Enough for the table's settings, which hold only text, booleans, lists of text and tables. */
function toToml(tree: Tree, path: string[] = []): string {
  const entries = Object.entries(tree);
  const values = entries.filter(([, value]) => !isTree(value));
  const tables = entries.filter(([, value]) => isTree(value));
  const key = (name: string): string => (/^[\w-]+$/.test(name) ? name : tomlString(name));
  return [
    path.length > 0 && values.length > 0 ? `\n[${path.map(key).join('.')}]\n` : '',
    ...values.map(([name, value]) => `${key(name)} = ${JSON.stringify(value)}\n`),
    ...tables.map(([name, value]) => toToml(value as Tree, [...path, name])),
  ].join('');
}
