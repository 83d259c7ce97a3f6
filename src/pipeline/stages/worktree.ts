import type { Stage } from '../plan.ts';

export const useWorktree: Stage = (plan) => plan;
