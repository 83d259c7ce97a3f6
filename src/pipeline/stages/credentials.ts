import type { Stage } from '../plan.ts';

export const addCredentials: Stage = (plan) => plan;
