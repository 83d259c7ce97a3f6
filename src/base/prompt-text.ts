import { UsageError } from './errors.ts';

const MAX_PROMPT_BYTES = 1024 * 1024;

/**
 * A prompt as it is typed to an agent. Colour codes and control characters are left out, since they would be taken as
 * keys and could end the paste, and so is white space at the end, which a file or a pipe adds.
 */
export function normalizePrompt(text: string): string {
  if (text.includes('\0')) throw new UsageError('the prompt holds a NUL character', 'Send text, not a binary file.');
  if (Buffer.byteLength(text) > MAX_PROMPT_BYTES) {
    throw new UsageError('the prompt is larger than 1 MB', 'Put the text in a file, and name that file in the prompt.');
  }
  const clean = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '')
    .trimEnd();
  if (clean === '') throw new UsageError('the prompt is empty', 'Give some text.');
  return clean;
}
