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
export function allowsString(kind: string, body: string, { clipboard }: Permissions): boolean {
  if (kind === 'P') return HARMLESS_DCS.test(body);
  if (kind !== ']') return false;
  if (body.startsWith('52;')) return clipboard && CLIPBOARD_WRITE.test(body);
  // Some terminals take a C1 control as the end of one sequence and the start of another.
  return HARMLESS_OSC.test(body) && !/\xc2[\x80-\x9f]/.test(body);
}

/** Judges a control sequence that ends in `t` (the window) or `i` (the printer), by what follows `ESC [`. */
export function allowsControl(body: string): boolean {
  return HARMLESS_WINDOW_COMMAND.test(body);
}
