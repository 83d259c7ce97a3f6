import type { Grant } from './grants.ts';

/** A secret that a placeholder stands for, as it is now. */
export interface Loan {
  grant: Grant;
  value: string;
  /** Names the key or sign-in in every session that has it, without giving it away. */
  credential: string;
  /** Called when the server has answered 401. */
  onRefused?(): void;
}

interface Swapped {
  headers: string[];
  loans: Loan[];
  /** Each encoded value that was made here, with what it replaced. A server could echo these too. */
  encoded: [real: string, sent: string][];
}

/** Any other header may be logged, stored or shown by the server. */
const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key', 'private-token', 'x-auth-token'];

/**
 * Replaces each placeholder that is a whole word in a header for keys. `headers` has names and values by turns, and
 * `loansOf` gives what a word stands for at this host.
 */
export function swapHeaders(headers: string[], loansOf: (word: string) => Loan[]): Swapped {
  const loans: Loan[] = [];
  const encoded: Swapped['encoded'] = [];
  const swapWords = (text: string, name: string): string =>
    text.replace(/[\w.-]+/g, (word) => {
      const loan = loansOf(word).find(({ grant }) => KEY_HEADERS.includes(name) || grant.headers?.includes(name));
      if (loan) loans.push(loan);
      return loan?.value ?? word;
    });
  const swap = (value: string, name: string): string => {
    const sent = name === 'authorization' ? /^Basic +([\w+/]+=*)$/i.exec(value)?.[1] : undefined;
    const pair = sent && Buffer.from(sent, 'base64').toString('latin1');
    const swapped = pair && swapWords(pair, name);
    if (!sent || !swapped || swapped === pair) return swapWords(value, name);
    const real = Buffer.from(swapped, 'latin1').toString('base64');
    encoded.push([real, sent]);
    return `Basic ${real}`;
  };
  return {
    headers: headers.map((text, index) => (index % 2 ? swap(text, headers[index - 1]?.toLowerCase() ?? '') : text)),
    loans,
    encoded,
  };
}
