import { splitAssignment } from '../base/env.ts';

/** What each `{name}` stands for. Any other text in braces stays as it is, and a value is not searched again. */
export type Placeholders = Record<string, string | undefined>;

export function fillText(text: string, values: Placeholders): string {
  return text.replace(
    /\{(\w+)\}/g,
    (whole, name: string) => (Object.hasOwn(values, name) ? values[name] : whole) ?? whole,
  );
}

export function fill(words: string[] = [], values: Placeholders): string[] {
  return words.map((word) => fillText(word, values));
}

/** Makes variables of a list of `NAME=value`. */
export function fillEnv(assignments: string[] = [], values: Placeholders = {}): Record<string, string> {
  return Object.fromEntries(
    assignments.map(splitAssignment).map(([name, value = '']) => [name, fillText(value, values)]),
  );
}

/** The option in `["--model", "{model}"]` or `["--model={model}"]`. Other forms have none that a user could repeat. */
export function optionOf(words: string[] = []): string | undefined {
  return /^(--?[\w-]+)[= ]\{\w+\}$/.exec(words.join(' '))?.[1];
}

export function hasId(...lists: (string[] | undefined)[]): boolean {
  return /\{(short_)?id\}/.test(lists.join());
}

/** `*` stands for any text. */
export function wildcard(...patterns: string[]): RegExp {
  const sources = patterns.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*'));
  return new RegExp(`^(${sources.join('|')})$`);
}
