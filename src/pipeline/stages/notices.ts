import type { Stage } from '../plan.ts';

export const addNotices: Stage = (plan) => plan;
