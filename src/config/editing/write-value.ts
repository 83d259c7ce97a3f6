import { formatValue } from '../format-value.ts';

const LINE_WIDTH = 90;

/** A value as a person would write it: text with line breaks as a block, and a long list with one entry a line. */
export function writeValue(value: unknown): string {
  if (typeof value === 'string' && value.includes('\n')) return textBlock(value);
  const oneLine = formatValue(value);
  if (!Array.isArray(value) || oneLine.length <= LINE_WIDTH) return oneLine;
  return `[\n${value.map((entry) => `  ${formatValue(entry)},\n`).join('')}]`;
}

/** TOML drops the line break after the opening quotes. A CR is escaped, since readers fold line ends. */
function textBlock(text: string): string {
  const escaped = text.replace(/\\|"(?="|$)|[\x00-\x08\x0b-\x1f\x7f]/g, (character) =>
    formatValue(character).slice(1, -1),
  );
  return `"""\n${escaped}"""`;
}
