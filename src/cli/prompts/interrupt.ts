import { findSession } from '../../records/list.ts';
import { interruptSession } from '../../sessions/interrupt.ts';
import { type JsonOption, note, report } from '../output.ts';

export async function interrupt(name: string, options: JsonOption): Promise<void> {
  const session = findSession(process.env, name);
  const { interrupted } = await interruptSession(session);
  if (!interrupted && !options.json) note(`the agent of ${session.name} is not in a turn`);
  report(options, { session: session.name, interrupted }, () => '');
}
