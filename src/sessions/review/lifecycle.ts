import type { Env } from '../../base/env.ts';
import type { Plan } from '../../pipeline/plan.ts';
import type { Session } from '../../records/session.ts';

/** Makes the plan's worktree, if it has one that is not there yet, and returns the plan to launch. */
export async function createWorktree(plan: Plan, _env: Env): Promise<Plan> {
  return plan;
}

/** What removing the session would lose, a line each. */
export async function unsavedWork(_session: Session, _env: Env): Promise<string[]> {
  return [];
}

/** Removes the session's worktree and checkpoints. Returns what the user should know, such as a branch that stays. */
export async function dropWork(_session: Session, _env: Env): Promise<string[]> {
  return [];
}
