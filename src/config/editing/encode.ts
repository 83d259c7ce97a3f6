import { decodeExactly } from '../../base/text-file.ts';

/** Encodes edited text as the file was: the same encoding, byte order mark and, line by line, the same line ends. */
export function encodeLike(original: Buffer, text: string, file: string): Buffer {
  const { text: before, encode } = decodeExactly(original, file);
  const mark = before.startsWith('\uFEFF') ? '\uFEFF' : '';
  return encode(mark + withLineEnds(before.slice(mark.length), text));
}

function withLineEnds(before: string, text: string): string {
  if (!before.includes('\r')) return text;
  const old = [...before.matchAll(/([^\r\n]*)(\r\n?|\n|$)/g)];
  const lines = text.split('\n');
  const oldCount = before.split(/\r\n?|\n/).length;
  const firstChange = lines.findIndex((line, index) => line !== old[index]?.[1]);
  const usual = old[0]?.[2] || '\n';
  return lines
    .map((line, index) => {
      if (index === lines.length - 1) return line;
      // Lines above the change keep their number, and those below keep their distance from the end.
      const twin = old[index <= firstChange || firstChange < 0 ? index : index - lines.length + oldCount];
      return line + ((twin?.[1] === line && twin[2]) || usual);
    })
    .join('');
}
