import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversations } from '../../agents/conversations.ts';
import type { SavedHistory } from '../../agents/replies/format.ts';
import { agentOf } from '../../agents/table.ts';
import { merged } from '../../agents/tree.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { Folder } from '../../base/folder.ts';
import { realPath } from '../../base/paths.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { type HistoryPlace, NOTE } from '../conversation.ts';
import { withHomePlan } from '../home-files.ts';
import { type Plan, withArgs, withEnv, withMounts } from '../plan.ts';

export type { SavedHistory };

/** Where and how a session's conversations are stored. */
export interface TranscriptPlace extends HistoryPlace {
  format: string;
}

/** `undefined` where sandmux cannot read the agent's conversations. */
export function transcriptPlace(plan: Plan, env: Env): TranscriptPlace | undefined {
  const [conversations, format] = [agentOf(plan)?.interaction.conversations, formatNameOf(plan)];
  if (!conversations || !format || !plan.conversation) return undefined;
  return { ...historyPlace(plan, conversations, env), format };
}

export function formatNameOf(plan: Plan): string | undefined {
  return agentOf(plan)?.entry.transcript_format;
}

export function historyOf(plan: Plan, conversations: Conversations, env: Env): SavedHistory {
  return historyAt(historyPlace(plan, conversations, env));
}

export function historyPlace(plan: Plan, conversations: Conversations, env: Env): HistoryPlace {
  if (plan.homePlan) return { root: plan.homePlan.dir, below: conversations.historyDir };
  return { root: hostHistoryDir({ ...plan, env: { ...pickEnv(env), ...plan.env } }, conversations), below: '.' };
}

/** The agent's saved conversations. A sandbox wrote them, so no link among them is followed. */
export function historyAt({ root, below }: HistoryPlace): SavedHistory {
  const folder = new Folder(realPath(root));
  return {
    list: (path) => (existsSync(root) ? folder.list(join(below, path)) : []),
    size: (path) => folder.stat(join(below, path))?.size ?? 0,
    readPart: (path, offset, length) => folder.readPart(join(below, path), offset, length),
  };
}

export function hostHistoryDir(
  { env, home }: { env: Env; home: string },
  { historyDir, movedBy }: Conversations,
): string {
  const moved = env[movedBy.variable];
  return moved ? join(moved, movedBy.path) : join(home, historyDir);
}

const FOLDER_INSIDE = '/run/sandmux-conversation';

/** Has the agent note each move to another conversation, as by `/clear`, in a folder that is this session's alone. */
export function withFollower(plan: Plan, { follow }: Conversations): Plan {
  if (!follow) return plan;
  const source = join(plan.runDir, NOTE.folder);
  const folder = isSandboxed(plan) ? FOLDER_INSIDE : source;
  const { files, args, settings = {} } = follow(folder, 'cat > "$SANDMUX_CONVERSATION_NOTE"');
  const runFiles = Object.entries({ ...files, [NOTE.file]: '' }).map(([path, content]) => ({
    path: join(NOTE.folder, path),
    content,
  }));
  let next = withArgs({ ...plan, runFiles: [...plan.runFiles, ...runFiles] }, args);
  next = withEnv(next, { SANDMUX_CONVERSATION_NOTE: join(folder, NOTE.file) });
  for (const [path, overlay] of Object.entries(settings)) {
    const present = next.homePlan?.settings ?? {};
    next = withHomePlan(next, { settings: { ...present, [path]: merged(present[path] ?? {}, overlay) } });
  }
  return isSandboxed(plan) ? withMounts(next, { source, target: folder, writable: true }) : next;
}
