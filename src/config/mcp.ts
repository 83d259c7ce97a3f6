import { SandmuxError, UsageError } from '../base/errors.ts';
import { line, variable } from './entry-types.ts';
import type { KeyTable, Values } from './schema.ts';
import { suggest } from './suggest.ts';
import { argument, flag, listOf, listOrTable, matching } from './value-types.ts';

/** The keys of `[mcp.NAME]`. */
export const MCP_KEYS = {
  command: { type: line, help: 'The program of a server that talks on its stdio. Give this or url.' },
  args: {
    type: listOf(argument),
    help: "The program's arguments. ${NAME} stands for a variable of yours, here and in the other keys.",
  },
  env: {
    type: listOrTable(variable, '='),
    help: "The program's variables. NAME passes a variable of yours on, and NAME=value sets one.",
  },
  url: {
    type: matching('an address that starts with https:// or http://', /^https?:\/\/[^\s/]\S*$/i),
    help: 'The address of a server that talks HTTP. Give this or command.',
  },
  headers: {
    type: listOrTable(matching('"Name: value"', /^[\w-]+: *[^\r\n]+$/), ': '),
    help: 'Headers for that address. The sandbox gets a placeholder for a token in one.',
  },
  on_host: {
    type: flag,
    default: false,
    usersOwn: 'It runs a program on the host',
    help: 'Runs the program outside the sandbox, with your rights. Only your own file may set it.',
  },
} as const satisfies KeyTable;

/** One `[mcp.NAME]`. A later file's table for a name replaces the earlier one whole. */
export type McpSetting = Values<typeof MCP_KEYS>;

/** Agents make the name part of their tools' names, where providers allow only these characters. */
export const MCP_NAME = /^[A-Za-z0-9][\w-]{0,39}$/;
export const MCP_NAME_RULE = 'up to 40 ASCII letters, digits, dashes and underscores, starting with a letter or digit';

/** `${NAME}` or `${NAME:-default}`. */
export const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** The server that a profile's `mcp` names, in any letter case. It throws unless there is one that can be started. */
export function findServer(declared: Record<string, McpSetting>, wanted: string): [string, McpSetting] {
  const found = Object.entries(declared).find(([name]) => name.toLowerCase() === wanted.toLowerCase());
  if (!found) {
    const names = Object.keys(declared);
    const others = names.length > 0 ? suggest(wanted, names, 'servers') : 'Declare it, or run `sandmux mcp import`.';
    throw new UsageError(`mcp names ${wanted}, but the settings have no [mcp.${wanted}]`, others);
  }
  const problem = serverProblem(found[1]);
  if (!problem) return found;
  const cure = 'A server has either command, with args, env and on_host, or url, with headers.';
  throw new UsageError(`[mcp.${found[0]}] ${problem}`, cure);
}

/** It is no error of the file's, so that `config set` can write a server one key at a time. */
export function serverProblem(server: McpSetting): string | undefined {
  if (!server.command && !server.url) return 'has neither command nor url';
  const { command, args, env, on_host, headers } = server;
  const others = Object.entries(server.url ? { command, args, env, on_host } : { headers });
  const [misplaced] = others.find(([, value]) => (Array.isArray(value) ? value.length > 0 : value)) ?? [];
  return misplaced && `has both ${server.url ? 'url' : 'command'} and ${misplaced}`;
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, name = '']) => name);
}

export function expandVariables(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(REFERENCE, (_reference, name: string, fallback?: string) => {
    const value = valueOf(name) ?? fallback;
    if (value !== undefined) return value;
    throw new SandmuxError(`${name} is not set`, "Set it in your shell, or in sandmux's .env file.");
  });
}

export function isSseUrl(url: string): boolean {
  return /^[^?#]*\/sse\/?([?#]|$)/.test(url);
}

export function splitHeader(header: string): [name: string, value: string] {
  const at = header.indexOf(':');
  return [header.slice(0, at), header.slice(at + 1).trim()];
}
