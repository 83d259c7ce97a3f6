import type { Session } from '../../records/session.ts';
import { describeUnfinished } from '../../sessions/review/unfinished.ts';
import { confirm } from '../ui/dialogs.ts';
import { attention } from '../ui/text.ts';
import type { Ui } from '../ui/ui.ts';

/** Asks before `verb` takes work that may be half done. Gives the option for the operation, or nothing for a no. */
export async function allowUnfinished(ui: Ui, session: Session, verb: string): Promise<{ force: boolean } | undefined> {
  const unfinished = describeUnfinished(session, ui.env);
  if (!unfinished) return { force: false };
  const lines = [attention(`${session.name} ${unfinished}, so its work may be half done.`)];
  return (await confirm(ui, { title: `${verb} unfinished work?`, lines, yes: 'go on' })) ? { force: true } : undefined;
}
