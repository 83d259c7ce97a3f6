import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversations, History } from '../../agents/conversations.ts';
import { type Env, pickEnv } from '../../base/env.ts';
import { realPath } from '../../base/paths.ts';
import { Folder } from '../../base/folder.ts';
import type { Plan } from '../plan.ts';

/** The agent's saved conversations. A sandbox wrote them, so no link among them is followed. */
export function historyOf(plan: Plan, conversations: Conversations, env: Env): History {
  const [root, below] = plan.homePlan
    ? [plan.homePlan.dir, conversations.historyDir]
    : [hostHistoryDir({ ...plan, env: { ...pickEnv(env), ...plan.env } }, conversations), '.'];
  const folder = new Folder(realPath(root));
  return { list: (path) => (existsSync(root) ? folder.list(join(below, path)) : []) };
}

export function hostHistoryDir({ env, home }: Plan, { historyDir, movedBy }: Conversations): string {
  const moved = env[movedBy.variable];
  return moved ? join(moved, movedBy.path) : join(home, historyDir);
}
