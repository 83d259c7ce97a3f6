import type { Conversations } from '../../../agents/conversations.ts';
import { Folder } from '../../../base/folder.ts';
import { isConversationId } from '../../../pipeline/conversation.ts';
import { historyOf, type SavedHistory } from '../../../pipeline/resume/history.ts';
import type { Supervised } from '../../core/feature.ts';

const PIECE_BYTES = 1024 * 1024;
/** A sandbox wrote the files. One that is too large to search may hold anything. */
const MAX_BYTES = 256 * PIECE_BYTES;

/** Whether the agent means to take up one of these conversations by itself, which it can do only while it runs. */
export function hasSchedule({ plan, env }: Supervised, conversations: Conversations, ids: string[]): boolean {
  const { schedule, transcripts } = conversations;
  if (!schedule || !transcripts) return false;
  const saved = new Folder(plan.workspaceCopy ?? plan.dir).readPart(schedule.projectFile.path, 0, PIECE_BYTES);
  if (saved && schedule.projectFile.isPending(saved.toString())) return true;
  const history = historyOf(plan, conversations, env);
  const files = ids.filter(isConversationId).flatMap((id) => transcripts.files(id, history));
  if (files.reduce((sum, file) => sum + history.size(file), 0) > MAX_BYTES) return true;
  const lines = files.flatMap((file) => linesThatMatch(history, file, schedule.lines));
  return schedule.isPending(lines, Date.now());
}

function linesThatMatch(history: SavedHistory, file: string, pattern: RegExp): string[] {
  const found: string[] = [];
  let rest = '';
  for (let offset = 0; offset < MAX_BYTES; offset += PIECE_BYTES) {
    const piece = history.readPart(file, offset, PIECE_BYTES);
    if (!piece?.length) break;
    const lines = piece.toString('latin1').split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    found.push(...lines.filter((line) => pattern.test(line)));
  }
  return found;
}
