import { parse } from 'toml';
import { BOUNDS } from './bounds.ts';
import type { ValueType } from './value-types.ts';

/**
 * Turns what a person typed into what the file should say: `2GB` stays text, `50` becomes a number, and `false` means
 * none where the key has that. Several words are the entries of a list. The result is checked when it is saved.
 */
export function fromWords(type: ValueType, words: string[]): unknown {
  const { item } = type;
  if (item) return (words.length === 1 ? splitList(item, words[0] ?? '') : words).map((word) => fromEntry(item, word));
  const text = words.join(' ');
  if (type.form === 'table') return tomlValue(text, '{') ?? text;
  return type.clearable && text === 'false' ? false : fromText(type, text);
}

/** The same for a block of text. Prose is taken exactly as it is, and a list has one entry a line. */
export function fromBlock(type: ValueType, text: string): unknown {
  if (type.form === 'prose') return text;
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const filled = lines.filter((line) => line.trim() !== '');
  return type.item ? (tomlList(text) ?? fromWords(type, filled)) : fromWords(type, [filled.join('\n')]);
}

function fromEntry(item: ValueType, entry: unknown): unknown {
  return typeof entry === 'string' ? fromText(item, entry) : entry;
}

function fromText({ form, schema }: ValueType, text: string): unknown {
  if (form === 'prose' || form === 'word') return text;
  if (form === 'amount') return /^\d{1,15}(\.\d+)?$/.test(text.trim()) ? Number(text) : text.trim();
  return schema.safeParse(text).data ?? text;
}

/** Commas and spaces part entries only where the whole could not be one entry. */
function splitList(item: ValueType, text: string): unknown[] {
  if (text === '') return [];
  const valid = (entry: string): boolean => item.schema.safeParse(entry).success;
  const parts = text.split(/[\s,]+/).filter(Boolean);
  return tomlList(text) ?? (!valid(text) && parts.some(valid) ? parts : [text]);
}

function tomlList(text: string): unknown[] | undefined {
  return tomlValue(text, '[') as unknown[] | undefined;
}

function tomlValue(text: string, opening: '[' | '{'): unknown {
  if (!text.trimStart().startsWith(opening)) return undefined;
  try {
    return (parse(`value = ${text.trim()}`, { maxDepth: BOUNDS.nesting }) as { value: unknown }).value;
  } catch {
    return undefined;
  }
}
