import { isUtf8 } from 'node:buffer';

/** Encodes edited text as the file was: the same encoding, byte order mark and, line by line, the same line ends. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const wide = original.includes(0) || !isUtf8(original);
  const bigEndian = wide && (original[0] === 0xfe || original[0] === 0);
  const before = new TextDecoder(bigEndian ? 'utf-16be' : wide ? 'utf-16le' : 'utf-8', { ignoreBOM: true }).decode(
    original,
  );
  const mark = before.startsWith('\uFEFF') ? '\uFEFF' : '';
  const bytes = Buffer.from(mark + withLineEnds(before.slice(mark.length), text), wide ? 'utf16le' : 'utf8');
  return bigEndian ? bytes.swap16() : bytes;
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
