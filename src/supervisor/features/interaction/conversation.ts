import { mkdirSync } from 'node:fs';
import { agentOf } from '../../../agents/table.ts';
import { instructionDigest, isConversationId, notedConversation } from '../../../pipeline/conversation.ts';
import { hostHistoryDir } from '../../../pipeline/resume/history.ts';
import { isSandboxed } from '../../../runtimes/traits.ts';
import type { Supervised } from '../../core/feature.ts';
import type { Monitor } from './monitor.ts';

const LOADING_LIMIT_MS = 20_000;

/** Keeps the record's conversation in step with the agent's. Returns a last look, for the session's end. */
export function followConversation(session: Supervised, monitor: Monitor): () => void {
  const { plan } = session;
  const conversations = agentOf(plan)?.interaction.conversations;
  if (!conversations || !plan.conversation) return () => undefined;
  // OpenCode does not make the folder of its database.
  if (!isSandboxed(plan)) mkdirSync(hostHistoryDir(plan, conversations), { recursive: true });

  const moveTo = (id: unknown): void => {
    if (!isConversationId(id) || session.state.conversation?.id?.startsWith(id)) return;
    session.update({ conversation: { id, used: true, instruction: instructionDigest(plan.instruction) } });
  };
  const readNote = (): void => moveTo(conversations.follow && notedConversation(plan.runDir));
  session.events.on('status', readNote);
  monitor.on('view', ({ title }) => {
    moveTo(conversations.idInTitle?.exec(title)?.[0]);
    const { conversation } = session.state;
    if (monitor.workSeen > 0 && !conversation?.used) session.update({ conversation: { ...conversation, used: true } });
  });
  return readNote;
}

/** Returns a test of whether a resumed agent that looks idle has yet to show its conversation. */
export function watchLoading({ plan }: Supervised, monitor: Monitor): () => boolean {
  let awaited = plan.conversation?.used ? agentOf(plan)?.interaction.conversations?.loaded : undefined;
  let timer: NodeJS.Timeout | undefined;
  const giveUp = (): void => {
    awaited = undefined;
    void monitor.look();
  };
  return () => {
    if (!awaited) return false;
    timer ??= setTimeout(giveUp, LOADING_LIMIT_MS).unref();
    if (awaited.test(monitor.screen.text())) awaited = undefined;
    return awaited !== undefined;
  };
}
