import { findSession } from '../../records/list.ts';
import { sendPrompt } from '../../sessions/prompts.ts';
import { type JsonOption, note, report } from '../output.ts';
import { readStdinText } from '../stdin.ts';

export async function send(name: string, text: string, options: JsonOption): Promise<void> {
  const { id } = findSession(process.env, name);
  const prompt = text === '-' ? await readStdinText() : text;
  // The input may have taken long to come.
  const session = findSession(process.env, id);
  const { queued, isHeldUp } = await sendPrompt(process.env, session, prompt);
  if (isHeldUp)
    note(`contact with ${session.site} was lost. The prompt is kept and will arrive once; do not send it again.`);
  else if (queued && !options.json) note(`queued until ${session.name} is idle`);
  report(options, { session: session.name, queued }, () => '');
}
