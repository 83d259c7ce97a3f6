export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** Help that was written for a terminal, as one line of Markdown. */
export function prose(text: string): string {
  const escaped = text.replace(/`[^`]*`|[*<$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  return escaped.replace(/\s*\n\s*/g, ' ');
}

export function sentence(text: string): string {
  return prose(text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.'));
}
