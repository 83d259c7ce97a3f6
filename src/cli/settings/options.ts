import type { JsonOption } from '../output.ts';

export interface FileOptions extends JsonOption {
  project?: boolean;
}
