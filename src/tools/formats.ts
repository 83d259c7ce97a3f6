import { parse as parseToml } from 'toml';

/** Gives the value that a setting has in the sandbox, or `undefined` to leave it out. */
export type Clean = (key: string, value: string) => string | undefined;

/** Passes each setting of a text through `clean`. Comments are dropped, since old tokens are often kept in them. */
export type Format = (text: string, clean: Clean) => string | Promise<string>;

const ENTRY = /^("[^"]*"|[^=\s]+)(\s*[=:]\s*|\s*)(["']?)([^]*?)\3\s*$/;

/** `key=value`, `key: value` or `key value`, under optional `[sections]`. A line that ends in `\` goes on. */
export const lines: Format = (text, clean) => cleanEntries(text.split(/(?<!\\)\n/), clean);

/** Like `lines`, but it is an indented line that goes on with the value above it, as in Python's configparser. */
export const indentedLines: Format = (text, clean) =>
  cleanEntries(text.replace(/^\s*[#;].*\n?/gm, '').split(/\n(?![ \t]+(?![\w-]+\s*=))/), clean);

export const toml: Format = async (text, clean) => {
  const tree = cleanTree(parseToml(text), clean) as object;
  return (await import('@decimalturn/toml-patch')).stringify(tree);
};

export const yaml: Format = async (text, clean) => {
  const { parse, stringify } = await import('yaml');
  return stringify(cleanTree(parse(text, { logLevel: 'error' }) ?? {}, clean));
};

export const xml: Format = async (text, clean) => {
  const { XMLBuilder, XMLParser } = await import('fast-xml-parser');
  const options = { ignoreAttributes: false, parseTagValue: false, format: true };
  return new XMLBuilder(options).build(cleanTree(new XMLParser(options).parse(text, true), clean)) as string;
};

/** Of a Java command line, the system properties and the options that name no file. */
export const javaOptions: Format = (text, clean) =>
  (text.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [])
    .flatMap((word) => {
      const [, key, quote = '', value = ''] = /^-D([^=]+)=(["']?)(.*)\2$/.exec(word) ?? [];
      if (!key) return /^(-Xm[sxn]|-Xss|-XX:[^/]*$|--add-(opens|exports)=|-ea$)/.test(word) ? [word] : [];
      const kept = clean(key, value);
      return kept === undefined ? [] : [`-D${key}=${quote}${kept}${quote}`];
    })
    .join(' ');

/** For a file that may hold anything, and that its tool can do without. */
export const replacedBy =
  (content: string): Format =>
  () =>
    content;

function cleanEntries(entries: string[], clean: Clean): string {
  return entries
    .map((entry) => entry.trim())
    .flatMap((entry) => {
      if (/^\[[^\]]*\]$/.test(entry)) return [`${entry}\n`];
      const [, key = '', separator, quote, value = ''] = ENTRY.exec(entry) ?? [];
      const kept = /^([#;!]|$)/.test(key) ? undefined : clean(key.replace(/^"|[":]$/g, ''), value);
      return kept === undefined ? [] : [`${key}${separator}${quote}${kept}${quote}\n`];
    })
    .join('');
}

/** A table or a list that has lost all its entries goes too. */
function cleanTree(node: unknown, clean: Clean, key = ''): unknown {
  if (typeof node === 'string') return clean(key, node);
  if (typeof node !== 'object' || node === null) return clean(key, String(node)) === undefined ? undefined : node;
  const below = (name: string): string => (Array.isArray(node) ? key : key ? `${key}.${name}` : name);
  const entries = Object.entries(node);
  const kept = entries
    .map(([name, value]) => [name, cleanTree(value, clean, below(name))] as const)
    .filter(([, value]) => value !== undefined);
  if (key && entries.length > 0 && kept.length === 0) return undefined;
  return Array.isArray(node) ? kept.map(([, value]) => value) : Object.fromEntries(kept);
}
