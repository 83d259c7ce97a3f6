import { createHash } from 'node:crypto';
import type { Tree } from '../agents/home.ts';
import { mapTokens, type TokenFile, tokensBeside } from './token-file.ts';

// A refresh token works once, so it stays on the machine that keeps the sign-in. Another machine gets only the tokens
// that expire, and a word in its place.

const WITHHELD = 'sandmux-withheld-';

/** What a supervisor at a site asks of the machine that has the refresh token. */
export interface RenewalRequest {
  /** The credential file, and where the refresh token lies in it. */
  path: string;
  place: string[];
  /** The token endpoint, as host and path. */
  url: string;
  /** The request to send there. Its `refresh_token` is the word that the site has. */
  fields: Tree;
  /** How the agent sent it. */
  isJson: boolean;
  userAgent?: string;
}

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
