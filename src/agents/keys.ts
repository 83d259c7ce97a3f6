const NAMED: Record<string, string> = { escape: '\x1b', esc: '\x1b', enter: '\r', tab: '\t', space: ' ' };

/** What a terminal sends for a key in tmux's spelling: `Escape`, `Enter`, `Tab`, `Space`, `C-c` or one character. */
export function keyBytes(name: string): string | undefined {
  const [, letter] = /^(?:c|ctrl)[-+]([a-z])$/i.exec(name) ?? [];
  if (letter) return String.fromCharCode(letter.charCodeAt(0) % 32);
  if (/^[!-~]$/.test(name)) return name;
  return Object.hasOwn(NAMED, name.toLowerCase()) ? NAMED[name.toLowerCase()] : undefined;
}
