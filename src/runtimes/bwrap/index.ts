import { realPath, userHome } from '../../base/paths.ts';
import { expectedControllers, unenforcedLimits } from '../linux/enforcement.ts';
import { unenforcedFilter } from '../linux/seccomp.ts';
import type { Runtime } from '../runtime.ts';
import { TRAITS } from '../traits.ts';
import { renewCommand } from './renew.ts';
import { bwrapProblem } from './requirements.ts';
import { startSandbox, sweepSandbox } from './start.ts';
import { hostView } from './view.ts';

export const bwrap: Runtime = {
  name: 'bwrap',
  traits: TRAITS.bwrap,
  requires: { command: 'bwrap', title: 'bubblewrap', oldest: '0.5' },
  problem: bwrapProblem,
  // The same path as outside, so that tools installed below the home find themselves.
  home: (env) => realPath(userHome(env)),
  complete: async (spec, env) => ({
    ...hostView(spec, env),
    warnings: [
      ...unenforcedLimits(spec.limits, expectedControllers(spec.limits, env)),
      ...unenforcedFilter(spec.syscallFilter),
    ],
  }),
  renew: renewCommand,
  start: startSandbox,
  sweep: sweepSandbox,
};
