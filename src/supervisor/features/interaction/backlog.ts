/** Anything but text, colours and erasing to the end of the line may have an effect that outlasts scrolling. */
const LASTING = /\x1b(?!\[[\d;:]*[mK])|[\x0e\x0f]/;
const WORTH_TRIMMING = 256 * 1024;
const SCAN_BYTES = 32 * 1024;
const ESCAPE = 0x1b;
const NEWLINE = 0x0a;

/**
 * Leaves out the middle of a flood of plain text, which would scroll out of a terminal that keeps so many lines.
 * Parsing costs far more than finding line ends does.
 */
export function trimBacklog(data: Buffer, { lines, columns }: { lines: number; columns: number }): Buffer[] {
  if (data.length < WORTH_TRIMMING) return [data];
  // The first line stays, since it may finish a sequence or a character that an earlier read began.
  const head = data.indexOf(NEWLINE) + 1;
  const tail = startOfLast(lines, columns, data);
  if (head === 0 || tail <= head) return [data];
  return hasLastingEffect(data.subarray(head, tail)) ? [data] : [data.subarray(0, head), data.subarray(tail)];
}

/** It reads a few whole lines at a time, since one string of megabytes would wait long for the garbage collector. */
function hasLastingEffect(lines: Buffer): boolean {
  for (let start = 0; start < lines.length;) {
    const end = lines.indexOf(NEWLINE, start + SCAN_BYTES) + 1 || lines.length;
    if (LASTING.test(lines.toString('latin1', start, end))) return true;
    start = end;
  }
  return false;
}

function startOfLast(lines: number, columns: number, data: Buffer): number {
  let end = data.length;
  for (let rows = 0; rows <= lines && end > 0;) {
    const start = data.lastIndexOf(NEWLINE, end - 1);
    rows += leastRows(data, start + 1, end, columns);
    end = start;
  }
  return end + 1;
}

/** A long line wraps, unless it is redrawn in place or is mostly codes. A column takes up to four bytes. */
function leastRows(data: Buffer, start: number, end: number, columns: number): number {
  const rows = Math.floor((end - start) / (4 * columns));
  if (rows < 2) return 1;
  const line = data.subarray(start, end - 1);
  return line.includes(ESCAPE) || line.includes(0x0d) || line.includes(0x08) ? 1 : rows;
}
