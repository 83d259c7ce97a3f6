import type { Feature } from '../feature.ts';

export const outputFilter: Feature = () => undefined;
