import { join } from 'node:path';
import type { Conversations } from '../../agents/conversations.ts';
import { merged } from '../../agents/tree.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { NOTE } from '../conversation.ts';
import { withHomePlan } from '../home-files.ts';
import { type Plan, withArgs, withEnv, withMounts } from '../plan.ts';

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
