import type { Saved, Target } from '../../config/edit.ts';
import { userSettingsFile } from '../../config/files.ts';
import { warn } from '../output.ts';
import type { FileOptions } from './options.ts';

export function targetOf({ project }: FileOptions): Target {
  return project ? { env: process.env, dir: process.cwd() } : userSettingsFile(process.env);
}

export function warnIfUntrusted({ trusted }: Saved): void {
  if (trusted) return;
  warn("saved, but the project's file holds other settings that you have not accepted. Review them: sandmux trust");
}
