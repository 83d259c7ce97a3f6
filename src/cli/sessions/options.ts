import type { JsonOption } from '../output.ts';

export interface ManyOptions extends JsonOption {
  all?: boolean;
  fresh?: boolean;
  force?: boolean;
}

export interface UsageOptions extends JsonOption {
  since?: string;
}
