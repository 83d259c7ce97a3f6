import type { Stage } from '../plan.ts';

export const resumeConversation: Stage = (plan) => plan;
