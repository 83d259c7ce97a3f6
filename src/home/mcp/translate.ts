import { isTree, type Tree } from '../../agents/home.ts';
import { textAt, textsAt, treeAt } from '../../agents/tree.ts';
import { isSseUrl, type McpSetting } from '../../config/mcp.ts';
import { hideInArguments, hideInValue, hideInWord, type Replace } from './hide.ts';

/** The keys of Claude Code, Codex, Gemini CLI, OpenCode and Vibe that are read here, or that need no reading. */
const KNOWN_KEYS =
  /^(name|type|transport|command|args|env|environment|env_vars|url|httpUrl|headers|(env_)?http_headers|bearer_token(_env_var)?|api_key_(env|header|format)|enabled|disabled|required|description|trust|\w*timeout\w*)$/i;

/** A server of any agent's as an `[mcp.NAME]`, with its secrets replaced, and the keys that have no place there. */
export function translate(entry: Tree, agent: string, replace: Replace): { setting: McpSetting; dropped: string[] } {
  const read = (text: unknown): string => withReferences(String(text), agent, replace);
  const url = textAt(entry, 'httpUrl') ?? textAt(entry, 'url');
  const setting = url ? byUrl(entry, read(url), read, replace) : byCommand(entry, read, replace);
  const isSet = (value: unknown): boolean =>
    typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : !!value;
  const filled = Object.entries(setting).filter(([, value]) => isSet(value));
  const dropped = Object.keys(entry).filter((key) => !KNOWN_KEYS.test(key) && isSet(entry[key]));
  const isOtherSse = entry.type === 'sse' && !isSseUrl(url ?? '');
  return { setting: Object.fromEntries(filled), dropped: [...dropped, ...(isOtherSse ? ['type'] : [])] };
}

function byCommand(entry: Tree, read: (text: unknown) => string, replace: Replace): McpSetting {
  const [command, ...args] = hideInArguments([entry.command, entry.args ?? []].flat().map(read), replace);
  const env = Object.entries({ ...treeAt(entry, 'environment'), ...treeAt(entry, 'env') }).map(([name, value]) => {
    const hidden = hideInValue(name, read(value), replace);
    return hidden === `\${${name}}` ? name : `${name}=${hidden}`;
  });
  const passed = [entry.env_vars ?? []].flat().flatMap((one) => (isTree(one) ? textsAt(one, 'name') : String(one)));
  return { command, args, env: [...env, ...passed] };
}

function byUrl(entry: Tree, url: string, read: (text: unknown) => string, replace: Replace): McpSetting {
  const given = Object.entries({
    ...treeAt(entry, 'headers'),
    ...treeAt(entry, 'http_headers'),
    ...(textAt(entry, 'bearer_token') && { Authorization: `Bearer ${textAt(entry, 'bearer_token')}` }),
  }).map(([name, value]) => `${name}: ${hideInValue(name, read(value), replace)}`);
  const named = Object.entries(treeAt(entry, 'env_http_headers')).map(([name, value]) => `${name}: \${${value}}`);
  const variable = textAt(entry, 'bearer_token_env_var') ?? textAt(entry, 'api_key_env');
  const header = `${textAt(entry, 'api_key_header') ?? 'Authorization'}: ${textAt(entry, 'api_key_format') ?? 'Bearer {token}'}`;
  const token = variable ? [header.replace('{token}', () => `\${${variable}}`)] : [];
  return { url: hideInWord(url, 'url', replace), headers: [...given, ...named, ...token] };
}

/** Each agent has its own way to name a variable. OpenCode can also name a file, which is not read. */
function withReferences(text: string, agent: string, replace: Replace): string {
  if (agent === 'gemini') return text.replace(/(?<!\w)\$([A-Z_][A-Z\d_]*)\b/g, '${$1}');
  if (agent !== 'opencode') return text;
  return text.replace(/\{env:(\w+)\}/g, '${$1}').replace(/\{file:[^}]+\}/g, (file) => replace(file, 'token'));
}
