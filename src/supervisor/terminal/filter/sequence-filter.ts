export interface Permissions {
  /** Whether the clipboard may be written. It may never be read. */
  clipboard: boolean;
}

/** Titles, colours, links, the pointer, sized text, notifications, prompt marks and status reports. */
const HARMLESS_OSC = /^(?:[01248]|1[0-279]|22|66|99|104|11[0-279]|133|7501)(?:;|$)|^777;notify;|^9;(?:4;|\D)/;
const CLIPBOARD_WRITE = /^52;[cpqs0-7]*;[A-Za-z0-9+/=\r\n]*$/;
/** Questions about the terminal's abilities, and sixel pictures. */
const HARMLESS_DCS = /^(?:\+q[\da-fA-F;]*|\$q[ "]?[a-z]|[\d;]*q[ -~\r\n]*)$/;
/** Asking for the size, and saving or restoring the title. The rest move the window or read titles. */
const HARMLESS_WINDOW_COMMAND = /^(?:1[468]|2[23])(?:;\d)*t$/;

/** Judges a string sequence by the character after ESC and its body. What is not known to be harmless is refused. */
function allowsString(kind: string, body: string, { clipboard }: Permissions): boolean {
  if (kind === 'P') return HARMLESS_DCS.test(body);
  if (kind !== ']') return false;
  if (body.startsWith('52;')) return clipboard && CLIPBOARD_WRITE.test(body);
  // Some terminals take a C1 control as the end of one sequence and the start of another.
  return HARMLESS_OSC.test(body) && !/\xc2[\x80-\x9f]/.test(body);
}

/** Judges a control sequence that ends in `t` (the window) or `i` (the printer), by what follows `ESC [`. */
function allowsControl(body: string): boolean {
  return HARMLESS_WINDOW_COMMAND.test(body);
}

const MAX_STRING_BYTES = 1024 * 1024;
/** As in tmux: a string that is never ended must not swallow all later output. */
const MAX_STRING_MS = 5000;

/** An ESC that does not begin a whole sequence of the kinds that only draw, or the start of a C1 control in UTF-8. */
const SUSPECT =
  /\x1b(?!\[[0-?]{0,256}[ -/]{0,4}[@-hj-su-~]|[ -/]{1,4}[0-~]|[0-OQ-WYZ\\`-jl-~])|\xc2(?=[\x1b\x80-\x9f\xc2]|$)/g;
const UNFINISHED = /(?:\x1b(?:\[[0-?]{0,256})?[ -/]{0,4}|\xc2)$/y;
const WINDOW_OR_PRINTER = /\x1b\[([0-?]{0,256}[ -/]{0,4}[it])/y;
/** OSC, DCS, APC, PM, SOS, and `ESC k`, which renames a tmux window. */
const STRING_KINDS = /^[\]P_^Xk]$/;

interface OpenString {
  kind: string;
  /** Absent once it is too long to keep. */
  body: string | undefined;
  openedAt: number;
}

/**
 * Filters a terminal's byte stream, however it is split into reads. Every ESC that comes out begins a whole, allowed
 * sequence, so no terminal can read the result differently, and dropping one sequence cannot splice another together.
 */
export class SequenceFilter {
  private held = '';
  private open: OpenString | undefined;
  private output = '';

  constructor(
    private readonly permissions: Permissions,
    private readonly now: () => number = Date.now,
  ) {}

  push(data: Buffer): Buffer {
    if (this.open && this.now() - this.open.openedAt > MAX_STRING_MS) this.open = undefined;
    const carriedOver = this.held !== '' || this.open !== undefined;
    if (!carriedOver && !data.includes(0x1b) && !data.includes(0xc2)) return data;
    const text = this.held + data.toString('latin1');
    [this.held, this.output] = ['', ''];
    for (let at = 0; at < text.length;) at = this.open ? this.readString(this.open, text, at) : this.readText(text, at);
    return !carriedOver && this.output.length === data.length ? data : Buffer.from(this.output, 'latin1');
  }

  /** Passes text on up to the next suspect, deals with that, and returns where to go on. */
  private readText(text: string, from: number): number {
    const at = matchAt(SUSPECT, text, from)?.index ?? text.length;
    this.output += text.slice(from, at);
    if (at === text.length || matchAt(UNFINISHED, text, at)) return this.hold(text, at);
    const next = text.charAt(at + 1);
    if (text[at] === '\xc2') return next >= '\x80' && next <= '\x9f' ? at + 2 : at + 1;
    if (STRING_KINDS.test(next)) {
      this.open = { kind: next, body: '', openedAt: this.now() };
      return at + 2;
    }
    const control = matchAt(WINDOW_OR_PRINTER, text, at);
    if (control && allowsControl(control[1] ?? '')) this.output += control[0];
    return at + (control?.[0].length ?? 1);
  }

  private readString(open: OpenString, text: string, from: number): number {
    const stop = matchAt(open.kind === ']' ? /[\x07\x18\x1a]|\x1b\\?/g : /[\x18\x1a]|\x1b[\x1b\\]?/g, text, from);
    const at = stop?.index ?? text.length;
    const body = open.body?.concat(text.slice(from, at));
    open.body = body !== undefined && body.length <= MAX_STRING_BYTES ? body : undefined;
    if (!stop || (stop[0] === '\x1b' && at === text.length - 1)) return this.hold(text, at);
    // tmux's passthrough doubles each ESC of the sequence that it wraps.
    if (stop[0] === '\x1b\x1b') open.body = undefined;
    else this.close(open, stop[0]);
    return stop[0] === '\x1b' ? at : at + stop[0].length;
  }

  private close({ kind, body }: OpenString, ending: string): void {
    this.open = undefined;
    const whole = body !== undefined && (ending === '\x07' || ending === '\x1b\\');
    if (whole && allowsString(kind, body, this.permissions)) this.output += `\x1b${kind}${body}${ending}`;
  }

  private hold(text: string, from: number): number {
    this.held = text.slice(from);
    return text.length;
  }
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
