import { parseJson } from '../base/stored.ts';

/** The members of an object to keep: `true` keeps one whole, and a shape keeps part of it, or of each of its items. */
export interface Shape {
  [key: string]: Shape | true;
}

const MAX_KEPT_LENGTH = 32 * 1024;
const MAX_KEPT_DEPTH = 32;

/**
 * Picks a few members out of JSON objects that arrive in pieces, and holds nothing of the rest. An answer's counts may
 * lie behind megabytes of text or images, which a parser would have to hold. Text between objects is passed over.
 */
export class Skimmer {
  private kept = '';
  private depth = 0;
  /** One for each open bracket that is kept. */
  private shapes: (Shape | true)[] = [];
  /** The shape of the value that comes next. */
  private next: Shape | true;
  /** The depth of the member that is being passed over. */
  private skippingAt: number | undefined;
  private keyStart = 0;
  private inString = false;
  private escaped = false;

  constructor(
    private readonly shape: Shape,
    private readonly onObject: (object: unknown) => void,
  ) {
    this.next = shape;
  }

  /** `text` is bytes, read as Latin-1, so a piece may end anywhere. */
  feed(text: string): void {
    for (let index = 0; index < text.length; index++) {
      const char = text.charAt(index);
      if (this.inString) this.takeInString(char);
      else if (char > ' ' && (this.depth > 0 || char === '{')) this.take(char);
    }
  }

  /** Drops an object that is unfinished. */
  reset(): void {
    [this.kept, this.depth, this.shapes, this.next] = ['', 0, [], this.shape];
    [this.skippingAt, this.inString, this.escaped] = [undefined, false, false];
  }

  private takeInString(char: string): void {
    this.inString = this.escaped || char !== '"';
    this.escaped = !this.escaped && char === '\\';
    this.keep(char);
  }

  private take(char: string): void {
    if (this.skippingAt === this.depth && (char === ',' || char === '}')) this.skippingAt = undefined;
    if (char === '"') [this.inString, this.keyStart] = [true, this.kept.length + 1];
    else if (char === '{' || char === '[') this.depth++;
    else if (char === '}' || char === ']') this.depth--;
    this.keep(char);
    if (this.skippingAt === undefined) this.follow(char);
    if (this.depth > 0) return;
    const object = this.skippingAt === undefined && parseJson(Buffer.from(this.kept, 'latin1').toString());
    this.reset();
    if (object) this.onObject(object);
  }

  private follow(char: string): void {
    const shape = this.shapes.at(-1) ?? this.shape;
    if (char === '{' || char === '[') this.shapes.push(this.next);
    else if (char === '}' || char === ']') this.shapes.pop();
    else if (char === ',') this.next = shape;
    else if (char === ':' && shape !== true) {
      const key = this.kept.slice(this.keyStart, -2);
      const inner = Object.hasOwn(shape, key) ? shape[key] : undefined;
      if (inner) this.next = inner;
      else [this.kept, this.skippingAt] = [`${this.kept}null`, this.depth];
    }
  }

  private keep(char: string): void {
    if (this.skippingAt !== undefined) return;
    if (this.kept.length < MAX_KEPT_LENGTH && this.shapes.length < MAX_KEPT_DEPTH) this.kept += char;
    else this.skippingAt = 0;
  }
}
