import type { Feature } from '../feature.ts';

export const interaction: Feature = () => undefined;
