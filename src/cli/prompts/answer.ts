import { findSession } from '../../records/list.ts';
import { readLastReply } from '../../sessions/answer.ts';
import { type JsonOption, report, warn } from '../output.ts';

export async function answer(name: string, options: JsonOption): Promise<void> {
  const session = findSession(process.env, name);
  const { text, isOvertaken } = await readLastReply(session, process.env);
  const { status, failedTurn } = session.state;
  const final = !isOvertaken && status !== 'working' && !failedTurn;
  if (!final && !options.json) warn(`the latest turn of ${session.name} has no final reply, so this is an earlier one`);
  report(options, { session: session.name, answer: text, final }, () => text);
}
