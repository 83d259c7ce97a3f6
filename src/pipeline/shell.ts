import type { Env } from '../base/env.ts';
import type { RuntimeName } from '../config/settings.ts';
import { TRAITS } from '../runtimes/traits.ts';

const BEST_SHELL = 'command -v bash >/dev/null && exec bash; exec sh';

/** The user's own shell where the sandbox has the host's programs, else the best one that the image has. */
export function shellArgv(runtime: RuntimeName, env: Env): string[] {
  return env.SHELL && TRAITS[runtime].hasHostPrograms ? [env.SHELL] : ['/bin/sh', '-c', BEST_SHELL];
}
