import {
  array,
  boolean,
  enum as oneOf,
  int,
  literal,
  maximum,
  minimum,
  minLength,
  NEVER,
  number,
  pipe,
  positive,
  refine,
  string,
  transform,
  union,
  type ZodMiniType,
} from 'zod/mini';
import { isTable } from './source.ts';
import { fold, inWords } from './suggest.ts';
import { DURATION_FORMS, formatDuration, formatSize, readDuration, readSize, SIZE_FORMS } from './units.ts';

/** A kind of value: how it is checked, described and edited. */
export interface ValueType<T = unknown> {
  schema: ZodMiniType<T>;
  /** Completes "It takes …". */
  takes: string;
  /** `prose` may span lines, `word` is one line, `amount` is a number with or without a unit, `secrets` holds tables, and `table` texts by name. */
  form: 'prose' | 'word' | 'amount' | 'flag' | 'choice' | 'list' | 'secrets' | 'table';
  choices?: readonly string[];
  /** Whether `false` means none, whatever lies below. */
  clearable?: boolean;
  item?: ValueType;
  /** Writes an amount with its unit. */
  format?: (amount: number) => string;
}

const plainText = string().check(
  refine((text) => !text.includes('\0'), 'No program can be given a NUL character. Remove it.'),
  refine((text) => !/\p{Surrogate}/u.test(text), 'Half of a character in it cannot be saved as UTF-8. Remove it.'),
);

export const prose: ValueType<string> = { schema: plainText, takes: 'text', form: 'prose' };

export const argument: ValueType<string> = { schema: plainText, takes: 'text in quotes', form: 'word' };

export const flag: ValueType<boolean> = {
  schema: tidied((text) => (/^(true|false)$/i.test(text) ? /^t/i.test(text) : text), boolean()),
  takes: 'true or false',
  form: 'flag',
  choices: ['true', 'false'],
};

export const port = amount('a port from 1 to 65535', int().check(minimum(1), maximum(65_535)));
export const count = amount('a whole number above zero', int().check(minimum(1)));
export const fraction = amount('a number above zero', number().check(positive()));
export const size = { ...measure(SIZE_FORMS, readSize), format: formatSize };
export const duration = { ...measure(DURATION_FORMS, readDuration), format: formatDuration };

export function choice<const T extends string>(choices: readonly T[]): ValueType<T> {
  const schema = tidied((text) => choices.find((known) => fold(known) === fold(text)) ?? text, oneOf(choices));
  return { schema, takes: inWords(choices, 'or'), form: 'choice', choices };
}

/** One line of text, which `read` turns into its meaning, or into `undefined` where it has none. */
export function word<T>(takes: string, read: (text: string) => T | undefined): ValueType<T> {
  return { schema: readBy(plainText, read), takes, form: 'word' };
}

export function matching(takes: string, pattern: RegExp): ValueType<string> {
  return word(takes, (text) => (pattern.test(text.trim()) ? text.trim() : undefined));
}

export function listOf<T>(item: ValueType<T>): ValueType<T[]> {
  return { schema: array(item.schema), takes: `a list, each entry ${item.takes}`, form: 'list', item };
}

/** Other programs' settings write such pairs as a table, so that form is read too. */
export function listOrTable(item: ValueType<string>, separator: string): ValueType<string[]> {
  const list = listOf(item);
  const toList = (value: unknown): unknown =>
    isTable(value) ? Object.entries(value).map((pair) => pair.join(separator)) : value;
  return {
    ...list,
    schema: pipe(transform(toList), list.schema),
    takes: `${list.takes}, or a table of names and values`,
  };
}

/** A list that may not be empty. `cure` says what to write instead. */
export function filledListOf<T>(item: ValueType<T>, cure: string): ValueType<T[]> {
  // The first check gives the message, and the second shows in the JSON Schema.
  const schema = array(item.schema).check(
    refine((list) => list.length > 0, cure),
    minLength(1),
  );
  return { ...listOf(item), schema };
}

export function orNone<T>(type: ValueType<T>): ValueType<T | false> {
  const either = union([literal(false), type.schema]);
  // Where any text is a value, the word "false" is one too.
  const schema =
    type.form === 'amount' ? tidied((text) => (/^(false|none)$/i.test(text) ? false : text), either) : either;
  return { ...type, schema, takes: `${type.takes}, or false for none`, clearable: true };
}

function amount(takes: string, schema: ZodMiniType<number>): ValueType<number> {
  return {
    schema: tidied((text) => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : text), schema),
    takes,
    form: 'amount',
  };
}

function measure(forms: string, read: (value: string | number) => number | undefined): ValueType<number> {
  return { schema: readBy(union([number().check(positive()), string()]), read), takes: forms, form: 'amount' };
}

/** Lets `tidy` mend a value that was written as text, such as a port in quotes, before it is checked. */
function tidied<T>(tidy: (text: string) => unknown, schema: ZodMiniType<T>): ZodMiniType<T> {
  return pipe(
    transform((value: unknown) => (typeof value === 'string' ? tidy(value.trim()) : value)),
    schema,
  );
}

function readBy<In, T>(schema: ZodMiniType<In>, read: (value: In) => T | undefined): ZodMiniType<T> {
  return pipe(
    schema,
    transform((input: In, context): T => {
      const meaning = read(input);
      if (meaning === undefined) context.issues.push({ code: 'invalid_value', values: [], input });
      return meaning ?? NEVER;
    }),
  );
}
