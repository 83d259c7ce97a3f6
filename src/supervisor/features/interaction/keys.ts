/** What a terminal sends without a key being pressed: focus, mouse, and its answers to questions. */
const NOT_A_KEY = /\x1b(?:\[(?:[IO]|<[\d;]+[Mm]|[?>][\d;]*\$?[a-z]|[\d;]+[Rnt])|[\]P][^\x07\x1b]*(?:\x07|\x1b\\))/g;
const ENDS_LINE = /[\r\n\x03\x04\x15]/;

/** The keys among what came from the user's terminal. */
export function keysIn(data: Buffer): string {
  return data.toString().replace(NOT_A_KEY, '');
}

/** The keys, and all the rest. */
export function splitKeys(input: string): { keys: string; others: string } {
  return { keys: input.replace(NOT_A_KEY, ''), others: input.match(NOT_A_KEY)?.join('') ?? '' };
}

/** How many characters are on a line that had so many, after these keys. For programs whose input box is unknown. */
export function lineLengthAfter(length: number, keys: string): number {
  // An arrow up may recall a whole line; it counts as one character.
  for (const key of keys.replace(/\x1b[[O]A/g, '↑').replace(/\x1b[[O][0-?]*[@-~]/g, '')) {
    if (ENDS_LINE.test(key)) length = 0;
    else if (key === '\x7f' || key === '\b') length = Math.max(0, length - 1);
    else if (key >= ' ') length++;
  }
  return length;
}

/** Whether a prompt is one of the agent's own commands. An absolute path has a second slash. */
export function isCommand(text: string): boolean {
  return /^\/[\w:-]*(\s|$)/.test(text);
}
