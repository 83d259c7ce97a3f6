import { array, boolean, enum as oneOf, type infer as Infer, int, maximum, minimum, nullable } from 'zod/mini';
import { number, object, overwrite, partial, regex, string, optional } from 'zod/mini';
import type { Env } from '../base/env.ts';
import { printable } from '../base/text.ts';
import { readLastScreen } from '../records/last-screen.ts';
import { filesDir } from '../records/paths.ts';
import { readSession } from '../records/read.ts';
import { STATUSES } from '../records/session.ts';
import { PromptQueue } from '../supervisor/features/interaction/prompt-queue.ts';
import { readLog } from '../usage/log.ts';
import { parkedState } from './parked.ts';

// What a site says of its sessions. The schemas drop all that they do not name, so a site sets no path, process id or
// command on the laptop.

export const text = string().check(overwrite(printable));
export const port = int().check(minimum(1), maximum(65_535));
const time = string().check(regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/));
const limit = nullable(number());

/** Rows of a screen, with no control code but those for colours. */
export const screenRows = array(
  string().check(
    overwrite((row) => row.replace(/(\x1b\[[\d;:]*m)|[^][^\x1b]*/g, (part, sgr) => sgr ?? printable(part))),
  ),
);

const spent = {
  ...{ inputTokens: number(), outputTokens: number(), cacheReadTokens: number(), cacheWriteTokens: number() },
  ...{ costUsd: number(), unpriced: optional(boolean()), equivalent: optional(boolean()) },
  incomplete: optional(boolean()),
};

const inboxItem = object({
  ...{ id: text, kind: oneOf(['question', 'network', 'limit', 'error']), detail: text, since: time },
  ...{ context: optional(array(text)), choices: array(object({ key: text, label: text })) },
});

const whenSet = partial(
  object({
    ...{ queued: boolean(), waking: boolean(), launched: boolean(), inSetup: boolean(), interrupted: boolean() },
    ...{ counting: boolean(), checkpointing: boolean(), workedSeconds: number(), retryAt: time },
    ...{ progress: text, error: text, cure: text, reply: text, branch: text },
    renewal: number(),
    hibernated: object({ at: time, failure: optional(text) }),
    failedTurn: object({ cause: text, cure: text }),
    limits: object({
      ...{ diskMb: limit, memoryMb: limit, cpus: limit, maxProcesses: limit, timeoutSeconds: limit },
      ...{ maxTokens: limit, maxCostUsd: limit },
    }),
    usage: partial(
      object({
        ...{ diskMb: number(), memoryMb: number(), processes: number(), tokens: number(), costUsd: number() },
        ...{ seconds: number(), measuredAt: time },
      }),
    ),
    spent: object(spent),
    conversation: partial(object({ used: boolean(), instruction: text, staleInstruction: boolean() })),
    changes: object({ added: number(), removed: number(), files: number() }),
    ...{ behind: number(), baseTip: text, merged: boolean(), check: oneOf(['passed', 'failed']) },
    conflicts: object({
      checkedAt: time,
      found: array(object({ session: optional(text), with: text, files: array(text) })),
    }),
  }),
);

export const stateSchema = object({
  ...{ status: oneOf(STATUSES), since: time, exitCode: nullable(number()), warnings: array(text) },
  ...{ ports: array(object({ sandbox: port })), inbox: array(inboxItem) },
  ...whenSet.shape,
});

export const snapshotSchema = object({
  id: string(),
  state: stateSchema,
  /** When it was made, where that is not the report's time. */
  at: optional(number()),
  /** Set where it is hibernated and its processes' machine is gone, so that only a new launch wakes it. */
  parked: optional(boolean()),
  /** How many prompts are queued, and how many of those go ahead of a failed turn's. Absent before its first start. */
  prompts: optional(object({ length: number(), lengthAhead: number() })),
  /** The last screen, while there is no supervisor to ask. */
  screen: optional(screenRows),
  /** The usage log, between turns. */
  usageRows: optional(array(object({ ...spent, model: text, at: time }))),
});

export type Snapshot = Infer<typeof snapshotSchema>;

export interface Report {
  /**
   * When it was made, by the site's clock. Reports come by several ways, and the link drops one that was overtaken.
   * One without a time is always heeded.
   */
  at?: number;
  snapshots: Snapshot[];
  /** Set where it has all the site's sessions. */
  complete?: boolean;
  /** The ids of those that the site does not have. */
  gone?: string[];
}

/** At the site: how these sessions are now. */
export function reportOn(env: Env, ids: string[]): Report & { at: number } {
  const at = performance.timeOrigin + performance.now();
  const snapshots = ids.flatMap((id) => snapshotOf(env, id) ?? []);
  return { at, snapshots, gone: ids.filter((id) => !snapshots.some((snapshot) => snapshot.id === id)) };
}

function snapshotOf(env: Env, id: string): Snapshot | undefined {
  const queue = new PromptQueue(filesDir(env, id));
  // Before and after the state, for the reasons that `waitForStatus` gives.
  const { length, lengthAhead } = queue;
  const session = readSession(env, id);
  if (!session) return undefined;
  const parked = parkedState(env, session);
  const { state, running } = { ...session, ...(parked && { state: parked }) };
  return {
    ...{ id, state, parked: parked && true },
    prompts: { length: Math.max(length, queue.length), lengthAhead: Math.max(lengthAhead, queue.lengthAhead) },
    screen: !running || state.hibernated ? readLastScreen(filesDir(env, id)) : undefined,
    usageRows: state.spent && state.status !== 'working' ? readLog(env, id)?.rows : undefined,
  };
}
