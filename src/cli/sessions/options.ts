import type { JsonOption } from '../output.ts';

export interface ManyOptions extends JsonOption {
  all?: boolean;
  fresh?: boolean;
  force?: boolean;
}

export interface UsageOptions extends JsonOption {
  since?: string;
}

export interface ForkOptions extends JsonOption {
  prompt?: string;
  fresh?: boolean;
}

export interface PruneOptions extends JsonOption {
  dryRun?: boolean;
  volumes?: boolean;
}
