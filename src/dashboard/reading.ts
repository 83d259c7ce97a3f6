import type { Session } from '../records/session.ts';
import { readAnswer } from '../sessions/answer.ts';
import { readLogsWithConversation } from '../sessions/logs.ts';
import { openReader } from './ui/reader.ts';
import { bold, heading } from './ui/text.ts';
import type { Ui } from './ui/ui.ts';

export async function showAnswer(ui: Ui, session: Session): Promise<void> {
  await openReader(ui, heading(bold(`Answer of ${session.name}`)), await readAnswer(session, ui.env));
}

export async function showLogs(ui: Ui, session: Session): Promise<void> {
  const text = (await readLogsWithConversation(session, ui.env)).trimEnd();
  await openReader(ui, heading(bold(`Logs of ${session.name}`)), text || 'It has printed nothing.', { atEnd: true });
}
