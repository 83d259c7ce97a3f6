import { array, nullable, number, object, optional, string, type ZodMiniType } from 'zod/mini';
import { type Store, storeNote } from './store.ts';

// Commands write these notes, and each survey copies what still holds of them into the session's state.

export interface CheckResult {
  outcome: 'passed' | 'failed';
  command: string;
  exitCode: number;
  /** The end of it. */
  output: string;
  at: string;
}

export interface PullRequestStatus {
  url: string;
  state: 'open' | 'draft' | 'merged' | 'closed';
  checks: 'pending' | 'passed' | 'failed' | null;
}

/** How a session's work stands. Every key is there, so that it replaces an earlier value. */
export interface Standing {
  baseTip: string | undefined;
  behind: number | undefined;
  merged: boolean;
  check: CheckResult['outcome'] | undefined;
  pr: PullRequestStatus | undefined;
}

/** The last check, with the trees that it holds for. */
export const checkNote = storeNote(
  'check',
  () =>
    object({
      trees: array(string()),
      result: object({ outcome: string(), command: string(), exitCode: number(), output: string(), at: string() }),
    }) as ZodMiniType<{ trees: string[]; result: CheckResult }>,
);

/** The pull request as its server last described it, with the files of the commit that it proposes, if that is known. */
export const pullRequestNote = storeNote(
  'pull-request-status',
  () =>
    object({
      status: object({ url: string(), state: string(), checks: nullable(string()) }),
      tree: optional(string()),
    }) as ZodMiniType<{
      status: PullRequestStatus;
      tree?: string;
    }>,
);

/** What the notes say of the session's files as they are in this tree. */
export function notedStanding({ dir }: Store, tree: string): Pick<Standing, 'check' | 'pr' | 'merged'> {
  const [check, request] = [checkNote.read(dir), pullRequestNote.read(dir)];
  return {
    check: check?.trees.includes(tree) ? check.result.outcome : undefined,
    pr: request?.status,
    merged: request?.status.state === 'merged' && request.tree === tree,
  };
}
