import { printable } from '../base/text.ts';

export interface JsonOption {
  json?: boolean;
}

export const JSON_FLAG = ['--json', 'print the result as JSON'] as const;

/** Prints a result on stdout: the value as JSON where that was asked for, else the text. Empty text prints nothing. */
export function report({ json }: JsonOption, value: unknown, text: () => string): void {
  const output = json ? JSON.stringify(value, null, 2) : printable(text());
  if (output) process.stdout.write(`${output}\n`);
}

export function warn(text: string): void {
  note(`warning: ${text}`);
}

/** Progress or an explanation, on stderr. */
export function note(text: string): void {
  process.stderr.write(`sandmux: ${printable(text)}\n`);
}
