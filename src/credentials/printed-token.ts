/** A token is longer than a row, so it goes on in the rows below it that hold nothing else and follow a full one. */
export function findToken(rows: string[], pattern: RegExp): string | undefined {
  const first = rows.findLastIndex((row) => pattern.test(row));
  const width = rows[first]?.trimEnd().length ?? 0;
  let text = rows[first]?.trim() ?? '';
  for (
    let row = first + 1;
    rows[row - 1]?.trimEnd().length === width && /^\s*[\w-]+\s*$/.test(rows[row] ?? '');
    row++
  ) {
    text += rows[row]?.trim();
  }
  return pattern.exec(text)?.[0];
}
