import { isTree, type Tree } from '../agents/home.ts';
import { mapTexts, withChanges } from '../agents/tree.ts';
import { parseJson } from '../base/stored.ts';

/* The agents' credential files differ in layout, but use nearly the same names as the answers of a token endpoint. */

export type Role = 'access' | 'refresh' | 'id' | 'key';

export interface Token {
  role: Role;
  value: string;
  /** Where it lies in the file. */
  path: string[];
}

/** A credential file: JSON, or the lines of a `.env`. */
export interface TokenFile {
  name: string;
  text: string;
}

const ROLES: [RegExp, Role][] = [
  [/^access(_?token)?$/i, 'access'],
  [/^refresh(_?token)?$/i, 'refresh'],
  [/^id_?token$/i, 'id'],
  [/(^|_|api)key$|^token$/i, 'key'],
];
/** In milliseconds since 1970. */
const EXPIRY_NAMES = ['expiresAt', 'expiry_date', 'expires'];
const ENV_LINE = /^(\s*(?:export\s+)?(\w+)\s*=\s*["']?)([^\s"']+)/gm;

export function mapTokens({ name, text }: TokenFile, change: (token: Token) => string): string {
  const visit = (value: string, path: string[]): string => {
    const role = ROLES.find(([pattern]) => pattern.test(path.at(-1) ?? ''))?.[1];
    // An MCP server's tokens are for hosts that sandmux does not know.
    return role && value && !/^mcp/i.test(path[0] ?? '') ? change({ role, value, path }) : value;
  };
  if (name.endsWith('.json')) {
    const tree = parseJson(text.trim());
    return isTree(tree) ? JSON.stringify(mapTexts(tree, visit), null, 2) : text;
  }
  return text.replace(
    ENV_LINE,
    (_, start: string, variable: string, value: string) => start + visit(value, [variable]),
  );
}

export function tokensOf(file: TokenFile): Token[] {
  const tokens: Token[] = [];
  mapTokens(file, (token) => (tokens.push(token), token.value));
  return tokens;
}

/** The tokens of the same sign-in as the one at this path. */
export function tokensBeside(file: TokenFile, path: string[]): Partial<Record<Role, Token>> {
  const beside = tokensOf(file).filter((token) => isSamePath(token.path.slice(0, -1), path.slice(0, -1)));
  return Object.fromEntries(beside.map((token) => [token.role, token]));
}

export function expiryBeside(file: TokenFile, path: string[]): number | undefined {
  const table = tableAround(file, path);
  return EXPIRY_NAMES.map((name) => table[name]).find((value) => typeof value === 'number');
}

/** The file's text once the sign-in around this path has been refreshed. */
export function withRefresh(file: TokenFile, path: string[], answer: Tree): string {
  const [table, beside] = [tableAround(file, path), tokensBeside(file, path)];
  const tree = parseJson(file.text) as Tree;
  const expiry = Date.now() + Number(answer.expires_in ?? 3600) * 1000;
  const changes = [
    ...tokensOf({ name: 'answer.json', text: JSON.stringify(answer) }).flatMap(({ role, value }) =>
      beside[role] ? { path: beside[role].path, value } : [],
    ),
    ...EXPIRY_NAMES.filter((name) => name in table).map((name) => ({
      path: [...path.slice(0, -1), name],
      value: expiry,
    })),
    ...('last_refresh' in tree ? [{ path: ['last_refresh'], value: new Date().toISOString() }] : []),
  ];
  return JSON.stringify(withChanges(tree, changes), null, 2);
}

export function isSamePath(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((name, index) => name === b[index]);
}

function tableAround({ text }: TokenFile, path: string[]): Tree {
  const table = path.slice(0, -1).reduce((value, name) => (isTree(value) ? value[name] : undefined), parseJson(text));
  return isTree(table) ? table : {};
}
