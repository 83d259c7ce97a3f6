import { buffer } from 'node:stream/consumers';
import { decodeText } from '../../base/text-file.ts';
import { findSession } from '../../records/list.ts';
import { sendPrompt } from '../../sessions/prompts.ts';
import { type JsonOption, note, report } from '../output.ts';

export async function send(name: string, text: string, options: JsonOption): Promise<void> {
  const { id } = findSession(process.env, name);
  const prompt = text === '-' ? decodeText(await buffer(process.stdin), 'stdin') : text;
  // The input may have taken long to come.
  const session = findSession(process.env, id);
  const { queued } = await sendPrompt(process.env, session, prompt);
  if (queued && !options.json) note(`queued until ${session.name} is idle`);
  report(options, { session: session.name, queued }, () => '');
}
