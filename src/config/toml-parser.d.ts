/** The first half of the `toml` package, which alone knows where in the text each key stands. */
declare module 'toml/lib/parser.js' {
  export interface Node {
    type: string;
    offset: number;
    key?: string | string[];
    value: unknown;
  }

  const parser: { parse(text: string): Node[] };
  export default parser;
}
