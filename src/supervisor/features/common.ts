import type { Feature } from '../core/feature.ts';
import { egress } from './egress/feature.ts';
import { home, userTools } from './home/feature.ts';
import { mcp } from './mcp/feature.ts';
import { setup } from './setup/feature.ts';
import { usage } from './usage/feature.ts';
import { watchdog } from './watchdog/feature.ts';
import { throwaway, workspace } from './workspace/feature.ts';

/** The features of every launch, around those that only some launches have. */
export function withCommonFeatures(...own: Feature[]): Feature[] {
  return [throwaway, userTools, home, workspace, setup, usage, egress, mcp, ...own, watchdog];
}
