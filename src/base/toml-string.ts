/** A TOML basic string. JSON's escapes are all valid TOML, which also forbids a bare U+007F. */
export function tomlString(text: string): string {
  return JSON.stringify(text).replaceAll('\x7f', '\\u007f');
}
