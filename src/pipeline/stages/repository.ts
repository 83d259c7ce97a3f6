import type { Stage } from '../plan.ts';

export const protectRepository: Stage = (plan) => plan;
