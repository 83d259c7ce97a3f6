import type { Stage } from '../plan.ts';

export const disallowTools: Stage = (plan) => plan;
