import type { Feature } from '../feature.ts';

export const home: Feature = () => undefined;
