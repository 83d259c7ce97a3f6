import type { Copying } from '../agents/replies/format.ts';
import { TRANSCRIPT_FORMATS } from '../agents/replies/formats.ts';
import type { Env } from '../base/env.ts';
import { SandmuxError } from '../base/errors.ts';
import { isConversationId } from '../pipeline/conversation.ts';
import { historyAt, type TranscriptPlace } from '../pipeline/resume/history.ts';
import type { Session } from '../records/session.ts';
import { transcriptAt, transcriptPlaceOf } from './conversation.ts';

interface SavedConversation {
  id: string;
  instruction?: string;
  place: TranscriptPlace;
  /** Of its transcript, in that place. */
  path: string;
  copying: Copying;
}

/** The conversation that a fork copies. `undefined` where nothing has been said yet. */
export async function findConversation(source: Session, env: Env): Promise<SavedConversation | undefined> {
  const { id, used, instruction } = source.state.conversation ?? {};
  if (!used) return undefined;
  const place = transcriptPlaceOf(source, env);
  const format = place && TRANSCRIPT_FORMATS.get(place.format);
  const cure = 'To copy only its files, add --fresh.';
  if (!place || !format?.copying)
    throw new SandmuxError(`sandmux cannot copy a conversation of ${source.program}`, cure);
  // A turn that has only just ended may not be written yet.
  if (source.state.status === 'idle') await transcriptAt(place, source)?.replyAfter(Date.parse(source.state.since));
  const path = isConversationId(id) && format.find(id, historyAt(place));
  if (!id || !path) throw new SandmuxError(`${source.program} has not saved the conversation of ${source.name}`, cure);
  return { id, instruction, place, path, copying: format.copying };
}
