import { pipe, transform } from 'zod/mini';
import { line, variable } from './entry-types.ts';
import type { KeyTable, Values } from './schema.ts';
import { isTable } from './source.ts';
import { argument, flag, listOf, matching, type ValueType } from './value-types.ts';

/** The keys of `[mcp.NAME]`. */
export const MCP_KEYS = {
  command: { type: line, help: 'The program of a server that talks on its stdio. Give this or url.' },
  args: { type: listOf(argument), help: "The program's arguments." },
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
    help: 'Headers for that address. ${NAME} stands for a variable of yours.',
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

/** Other programs' settings write such pairs as a table, so that form is read too. */
function listOrTable(item: ValueType<string>, separator: string): ValueType<string[]> {
  const list = listOf(item);
  const toList = (value: unknown): unknown =>
    isTable(value) ? Object.entries(value).map((pair) => pair.join(separator)) : value;
  return {
    ...list,
    schema: pipe(transform(toList), list.schema),
    takes: `${list.takes}, or a table of names and values`,
  };
}
