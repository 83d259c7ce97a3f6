import type { Stage } from '../plan.ts';

export const planLimits: Stage = (plan) => plan;
