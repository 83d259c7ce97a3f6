import { createHash } from 'node:crypto';
import { mapTokens, type TokenFile, tokensBeside } from './token-file.ts';

// A refresh token works once, so it stays on the machine that keeps the sign-in. Another machine gets only the tokens
// that expire, and a word in its place.

const WITHHELD = 'sandmux-withheld-';

/** The file's text for another machine. */
export function withoutRefreshTokens(file: TokenFile): string {
  let hasChanged = false;
  const text = mapTokens(file, ({ role, value, path }) => {
    // GitHub Copilot's sign-in has one token in both roles.
    if (role !== 'refresh' || tokensBeside(file, path).access?.value === value) return value;
    hasChanged = true;
    return WITHHELD + createHash('sha256').update(value).digest('hex').slice(0, 16);
  });
  return hasChanged ? text : file.text;
}

export function holdsWithheld(text: string): boolean {
  return text.includes(WITHHELD);
}
