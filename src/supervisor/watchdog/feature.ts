import type { Feature } from '../feature.ts';

export const watchdog: Feature = () => undefined;
