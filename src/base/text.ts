/** Makes text from a sandbox, a file name or a record safe to print: no control codes and no bidi overrides. */
export function printable(text: string): string {
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, '\uFFFD');
}

/** A TOML basic string. JSON's escapes are all valid TOML, which also forbids a bare U+007F. */
export function tomlString(text: string): string {
  return JSON.stringify(text).replaceAll('\x7f', '\\u007f');
}
