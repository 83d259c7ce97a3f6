import { distance } from 'fastest-levenshtein';

/** The cure for a word that is not among the known ones: the nearest, if one is near, and else or also all of them. */
export function suggest(word: string, known: readonly string[], plural = 'choices'): string {
  const near = nearest(word, known);
  const guess = near === undefined ? '' : `Did you mean "${near}"?`;
  if (guess && known.length > 12) return guess;
  const shown = known.length > 40 ? [...known.slice(0, 40), `${known.length - 40} more`] : known;
  return `${guess} The ${plural} are ${inWords(shown)}.`.trimStart();
}

/** `a, b and c`. */
export function inWords(words: readonly string[], conjunction = 'and'): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`;
}

/** What the snake_case, camelCase and kebab-case spellings of a word have in common. */
export function fold(word: string): string {
  return word.normalize('NFKC').replace(/[-_ ]/g, '').toLowerCase();
}

function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = fold(word.slice(0, 100));
  const [best] = known
    .map((candidate) => ({ candidate, apart: distance(typed, fold(candidate)) }))
    .filter(({ candidate, apart }) => apart <= Math.max(2, typed.length / 3) || overlaps(typed, fold(candidate)))
    .sort((a, b) => a.apart - b.apart);
  return best?.candidate;
}

function overlaps(a: string, b: string): boolean {
  return Math.min(a.length, b.length) >= 4 && (a.includes(b) || b.includes(a));
}
