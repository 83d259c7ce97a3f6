import type { Pattern } from './pattern.ts';

/** What an agent's terminal shows at one moment. */
export interface View {
  title: string;
  /** What the program last said of itself through OSC 7501. */
  report?: 'working' | 'blocked' | 'idle' | 'done' | 'error';
  /** The message that came with that. */
  reportText?: string;
  /** Whether it has a progress bar up, through OSC 9;4. */
  inProgress: boolean;
  columns: number;
  rows: string[];
  /** A row with dim text blanked, which leaves out an input box's placeholder. */
  brightRow(y: number): string;
  /** The colour of a cell's text among the 256, unless it has the default. */
  colourAt(x: number, y: number): number | undefined;
  cursor: { x: number; y: number; visible: boolean };
  bracketedPaste: boolean;
}

/** `filled` means that text has been typed and not sent. */
export type InputBox = 'empty' | 'filled';

export interface Choice {
  key: string;
  label: string;
  /** What to type to the agent for it. Without that, it is picked with the arrow keys and Enter. */
  input?: string;
}

/** How to read an agent's state. A program's own report comes before these rules. */
export interface StatusRules {
  /** With neither this nor `working`, any output counts as work. */
  workingTitle?: Pattern;
  /** Signs of work on the screen. */
  working?(view: View): boolean;
  /** Signs that its start is not over, whatever else the screen shows. */
  loading?(view: View): boolean;
  /** Whether a dialog is open. It is asked only while the input box is away, so a quoted dialog does not count. */
  asking(view: View): boolean;
  /** Whether a dialog is open that leaves the signs of work as they are. */
  askingAtWork?(view: View): boolean;
  /** `undefined` while the box is not on the screen. Without this rule, the user's keys tell whether text is unsent. */
  inputBox?(view: View): InputBox | undefined;
  /** The row at which the dialog starts. */
  dialogTop?(rows: string[]): number;
  /** For answers that are not a numbered list. */
  choices?(view: View): Choice[];
  /** The error in which the last turn ended. It must be told from a reply by a mark that a reply cannot have. */
  failure?(view: View): string | undefined;
  /** Whether the screen has yet to show how the last turn ended, for an agent that stops its signs of work first. */
  undecided?(view: View): boolean;
  /** For a dialog that asks what to do about a failed request: the error, and what to type to end the turn. */
  failureDialog?(view: View): { message: string; giveUp: string } | undefined;
  /** Whether it has given a turn up at a usage limit, and says that it will take it up again by itself. */
  goesOnByItself?(view: View): boolean;
  /** The permission mode that its screen shows, for an agent that forgets a change of it when it is resumed. */
  mode?(view: View): string | undefined;
  /** What its screen shows it to hold besides the conversation, as a reason not to hibernate. */
  unsaved?(view: View): string | undefined;
  /** Finds the last prompt in the log, for an agent that drops a failed one from its conversation. */
  lastPrompt?(log: string): string | undefined;
  /** Its command for a full context, where that is not `/compact`. */
  compactCommand?: string;
}

export const DEFAULT_STATUS_ROWS = 12;

const SELECTED_OPTION = /^[\s│┃]*[❯›●>] +\d+\. /;
const KEY_HINT = /\b(esc|enter)\b.{0,6}\b(cancel|back|close|exit|quit|confirm|continue|select|submit|dismiss)/i;

/** The marks that nearly every dialog has: a selected option, or a hint of its keys at the foot. */
export function showsDialog({ rows }: View): boolean {
  return (
    rows.some((row) => SELECTED_OPTION.test(row)) || KEY_HINT.test(lastRows(rows, 4).join(' ').replace(/ +/g, ' '))
  );
}

export function lastRows(rows: string[], count: number): string[] {
  return rows.filter((row) => row.trim()).slice(-count);
}

/** For a box whose first row starts with a mark, whose other rows are indented, and which holds the cursor. */
export function boxAtCursor({ rows, brightRow, cursor }: View, mark: Pattern): InputBox | undefined {
  const top = rows.findLastIndex((row, y) => y <= cursor.y && withoutDots(row.slice(0, 2)).trim());
  const start = mark.exec(rows[top] ?? '')?.[0].length;
  if (start === undefined) return undefined;
  return top < cursor.y || withoutDots(brightRow(top).slice(start)).trim() ? 'filled' : 'empty';
}

/** Braille dots are what spinners are made of, and Codex sprinkles them over its input box. */
export function withoutDots(text: string): string {
  return text.replace(/[\u2800-\u28ff]/g, ' ');
}

/** A row without its mark, and the rows up to the next blank one, as one line. */
export function paragraphAt(rows: string[], start: number): string {
  const end = rows.findIndex((row, y) => y > start && !row.trim());
  return rows
    .slice(start, end < 0 ? undefined : end)
    .join(' ')
    .slice(2)
    .replace(/\s+/g, ' ')
    .trim();
}
