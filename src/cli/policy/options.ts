import type { JsonOption } from '../output.ts';

export interface AllowOptions extends JsonOption {
  save?: boolean;
}

export interface ContinueOptions extends JsonOption {
  disk?: string;
  memory?: string;
  maxProcesses?: string;
  timeout?: string;
  maxTokens?: string;
  maxCost?: string;
}

export interface ProfileTestOptions extends JsonOption {
  runtime?: string;
}
