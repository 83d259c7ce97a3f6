import type { Feature } from '../feature.ts';

export const checkpoints: Feature = () => undefined;
