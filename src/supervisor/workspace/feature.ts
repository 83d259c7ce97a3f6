import type { Feature } from '../feature.ts';

export const workspace: Feature = () => undefined;
