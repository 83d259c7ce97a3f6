import type { Feature } from '../feature.ts';

export const egress: Feature = () => undefined;
