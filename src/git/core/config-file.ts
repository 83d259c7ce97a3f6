import { readSmallFile } from './small-file.ts';

export interface ConfigEntry {
  /** In lower case, and without the subsection. */
  section: string;
  /** In lower case. */
  key: string;
  value: string;
}

const HEADER = String.raw`\[([\w.-]+)(?:\s+"(?:[^"\\\n]|\\.)*")?\]`;
const ASSIGNMENT = String.raw`([a-z][\w-]*)[ \t]*=((?:"(?:[^"\\\n]|\\[^])*"|\\[^]|[^"\\\n#;])*)`;
const TOKEN = new RegExp(`[#;].*|${HEADER}|${ASSIGNMENT}`, 'gi');
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', b: '\b', '\n': '' };

/** The assignments in one of git's configuration files. A launch reads them itself, to save starting git. */
export function readConfigFile(file: string): ConfigEntry[] {
  const text = readSmallFile(file)?.replaceAll('\r\n', '\n') ?? '';
  const entries: ConfigEntry[] = [];
  let section = '';
  for (const [, header, key, value = ''] of text.matchAll(TOKEN)) {
    if (header) section = header.toLowerCase();
    if (key) entries.push({ section, key: key.toLowerCase(), value: unquote(value.trim()) });
  }
  return entries;
}

export function valuesOf(entries: ConfigEntry[], section: string, key: string): string[] {
  return entries.filter((entry) => entry.section === section && entry.key === key).map((entry) => entry.value);
}

function unquote(value: string): string {
  return value.replace(/"|\\([^])/g, (_, escaped?: string) => (escaped ? (ESCAPES[escaped] ?? escaped) : ''));
}

/** One setting as the lines of a configuration file. */
export function formatSetting(key: string, value: string): string {
  const [first, last] = [key.indexOf('.'), key.lastIndexOf('.')];
  const subsection = first === last ? '' : ` ${quote(key.slice(first + 1, last))}`;
  return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)} = ${quote(value)}\n`;
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
