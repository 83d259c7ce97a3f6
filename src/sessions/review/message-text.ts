import { printable } from '../../base/text.ts';

const WIDTH = 72;
const MOST_BODY_CHARACTERS = 4000;

/** Ways to ask, and ways to report, that say nothing of the change. */
const LEAD_IN =
  /^(?:(?:please|(?:can|could|would|will) you|i(?: want| need| would like|'d like) you to|your task is to|task:|i(?:'ve| have)?(?= \w+ed\b))[\s,]+)+/i;
const EMPTY_SENTENCE = /^(?:(?:all )?done|ok(?:ay)?|sure|perfect|great|summary|task|hi|hello|hey)\W*$/i;
const FENCE = /^\s*(```|~~~)/;
const LIST_MARK = /^\s*(?:[-*+]|\d+[.)]) +/;
/** Code, a table, a heading or a quotation, whose lines must stay as they are. */
const FIXED_LINE = /^(?: {4}|\t|\s*[|#>])/;

/** The first sentence that says something, as a commit's subject. It is empty if there is none. */
export function subjectOf(text: string): string {
  const sentence =
    clean(text)
      .replace(/^\s*```[^]*?(^\s*```|$(?![^]))/gm, '')
      .split(/\n|(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) +|(?<=[。！？])/)
      .map((part) =>
        part
          .replace(/^[\s#>]+|\*\*/g, '')
          .replace(LIST_MARK, '')
          .replace(LEAD_IN, ''),
      )
      .find((part) => /[\p{L}\p{N}]/u.test(part) && !EMPTY_SENTENCE.test(part)) ?? '';
  const plain = sentence.replace(/\s+/g, ' ').replace(/(, please)?[\s.!?:。！？]*$/i, '');
  // A name from the code, or a prefix such as `fix:`, keeps its case.
  return shorten(plain.replace(/^\p{Ll}(?=\p{Ll}*( |$))/u, (letter) => letter.toUpperCase()));
}

/** A task or a reply as part of a message: of a bounded length, and without a closing offer to do more. */
export function bodyOf(text: string): string {
  const whole = clean(text).replace(
    /\n\n(?:Would you like|Do you want|Want me to|Shall I|Should I|Let me know)[^\n]*$/,
    '',
  );
  const characters = [...whole];
  if (characters.length <= MOST_BODY_CHARACTERS) return whole;
  const start = characters
    .slice(0, MOST_BODY_CHARACTERS)
    .join('')
    .replace(/\n[^\n]*$/, '');
  const isInCode = start.split('\n').filter((line) => FENCE.test(line)).length % 2 === 1;
  return `${start}${isInCode ? '\n```' : ''}\n\n[…]`;
}

/** Breaks the long lines of prose, as is the custom in git. */
export function wrap(text: string): string {
  return linesOf(text)
    .flatMap(({ line, isProse }) => {
      if (!isProse || line.length <= WIDTH) return line;
      const start = LIST_MARK.exec(line)?.[0] ?? /^ */.exec(line)?.[0] ?? '';
      const [first, ...words] = line.slice(start.length).split(/ +/);
      const lines = [start + first];
      for (const word of words) {
        const last = lines.pop() ?? '';
        // A line that began with such a word would be taken for a list or a heading.
        const mustJoin = LIST_MARK.test(`${word} `) || FIXED_LINE.test(word) || FENCE.test(word);
        if (mustJoin || last.length + word.length < WIDTH) lines.push(`${last} ${word}`);
        else lines.push(last, ' '.repeat(start.length) + word);
      }
      return lines;
    })
    .join('\n');
}

/** Joins the lines that were broken for their length, since a pull request's page shows every line break. */
export function unwrap(text: string): string {
  return linesOf(text)
    .map(({ line, isProse }, at, all) => {
      const above = all[at - 1];
      const word = line.trimStart().split(' ')[0] ?? '';
      const goesOn = isProse && word && !LIST_MARK.test(line) && above?.isProse && above.line !== '';
      if (goesOn && above.line.length + word.length >= WIDTH) return ` ${line.trimStart()}`;
      return above ? `\n${line}` : line;
    })
    .join('');
}

function linesOf(text: string): { line: string; isProse: boolean }[] {
  let inCode = false;
  return text.split('\n').map((line) => {
    if (FENCE.test(line)) inCode = !inCode;
    return { line, isProse: !inCode && !FENCE.test(line) && !FIXED_LINE.test(line) };
  });
}

function clean(text: string): string {
  return printable(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')).trim();
}

/** At the end of a clause if there is one, and else of a word. */
function shorten(subject: string): string {
  const characters = [...subject];
  if (characters.length <= WIDTH) return subject;
  const start = characters.slice(0, WIDTH - 1).join('');
  const clause = /^(.{25,})(?:[,;:] | [-–—] | \()/.exec(start) ?? /^(.{25,}) (?:and|so|because|which) /.exec(start);
  return clause?.[1] ?? `${start.replace(/(?<=.{25}) \S*$/, '')}…`;
}
