import type { Stage } from '../plan.ts';

export const planNetwork: Stage = (plan) => plan;
