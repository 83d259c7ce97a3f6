import { parse as parseJsonc, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { parseAllDocuments } from 'yaml';
import { UsageError } from '../../base/errors.ts';
import { BOUNDS } from '../bounds.ts';
import type { Source } from '../source.ts';

/** The documents of a JSON or YAML text, told apart by the first character since such files go by many names. */
export function parseForeign({ file, text }: Source): unknown[] {
  const isJson = /^\s*([{[]|\/[/*])/.test(text);
  const refuse = (offset: number, reason: string): never => {
    const line = text.slice(0, offset).split('\n').length;
    throw new UsageError(`${file}:${line}: this is not valid ${isJson ? 'JSON' : 'YAML'}`, reason);
  };
  const pasted = /^```|^[ \w-]*:?\u00a0/m.exec(text);
  const tooDeep = offsetPastNesting(text);
  if (tooDeep !== undefined) refuse(tooDeep, `Brackets nest more than ${BOUNDS.nesting} deep.`);
  if (isJson) {
    const errors: ParseError[] = [];
    const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
    return errors[0] ? refuse(errors[0].offset, inPlainWords(printParseErrorCode(errors[0].error))) : [value];
  }
  return [...parseAllDocuments(text, { merge: true, prettyErrors: false })].map((document) => {
    const [error] = document.errors;
    if (error && pasted) refuse(pasted.index, 'Remove the ``` lines or no-break spaces that came with pasting it.');
    return error ? refuse(error.pos[0], error.message) : (document.toJS() as unknown);
  });
}

function offsetPastNesting(text: string): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\\n]|\\.)*"?|[[\]{}]/g)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth > BOUNDS.nesting) return index;
  }
  return undefined;
}

/** `CloseBraceExpected` becomes a sentence. */
function inPlainWords(code: string): string {
  return `${code.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}.`;
}
