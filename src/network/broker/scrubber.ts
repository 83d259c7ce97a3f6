/** Anything shorter would be found in ordinary text. */
const SHORTEST = 8;

/** Puts placeholders in place of the secrets in one answer, however it is cut into chunks. */
export class Scrubber {
  private readonly pairs: [secret: string, placeholder: string][];
  private held = '';

  constructor(pairs: [secret: string, placeholder: string][]) {
    const spellings = (secret: string): string[] => [secret, encodeURIComponent(secret), secret.replaceAll('/', '\\/')];
    const spelled = pairs
      .filter(([secret]) => secret.length >= SHORTEST)
      .flatMap(([secret, placeholder]) => spellings(secret).map((text) => [text, placeholder] as const));
    this.pairs = [...new Map(spelled)].sort(([a], [b]) => b.length - a.length);
  }

  whole(text: string): string {
    return this.pairs.reduce((next, [secret, placeholder]) => next.replaceAll(secret, () => placeholder), text);
  }

  /** All of the chunk, unless it ends in what may be the start of a secret. */
  next(chunk: Buffer): Buffer {
    const text = this.whole(this.held + chunk.toString('latin1'));
    const cut = Math.min(text.length, ...this.pairs.map(([secret]) => unfinishedAt(text, secret)));
    this.held = text.slice(cut);
    return Buffer.from(text.slice(0, cut), 'latin1');
  }

  /** For the end of a complete answer. What is held when one is cut off may be most of a secret. */
  rest(): Buffer {
    return Buffer.from(this.held, 'latin1');
  }
}

function unfinishedAt(text: string, secret: string): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, text.length - secret.length + 1);
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}
