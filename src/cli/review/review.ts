import { toJson } from '../../records/list.ts';
import { findWork } from '../../sessions/review/moved.ts';
import { planReview, type ReviewOptions, sendFindings } from '../../sessions/review/reviewer.ts';
import { startWithWarnings } from '../launch/new.ts';
import { report, type JsonOption } from '../output.ts';
import { terminalPrompter } from '../prompter.ts';

export async function review(name: string, options: JsonOption & ReviewOptions & { send?: boolean }): Promise<void> {
  const caller = { env: process.env, prompter: terminalPrompter() };
  const session = await findWork(caller.env, name);
  if (options.send) {
    const { author, reviewer } = await sendFindings(session, caller);
    const sent = { session: author.name, reviewer: reviewer.name };
    return report(options, sent, () => `Sent the findings of ${reviewer.name} to ${author.name}.`);
  }
  const reviewer = await startWithWarnings(await planReview(session, caller, options));
  report(options, toJson(reviewer), () => reviewer.name);
}
