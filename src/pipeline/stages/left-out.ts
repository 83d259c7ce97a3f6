import { notYetWarnedOf } from '../../home/left-out.ts';
import { type Stage, withWarnings } from '../plan.ts';

/** Warns of what stayed behind, unless an earlier launch with this home did. `plan` lists all of it by itself. */
export const nameLeftOut: Stage = (plan, { purpose }) => {
  if (!plan.homePlan || purpose === 'preview') return plan;
  return withWarnings(plan, ...notYetWarnedOf(plan.homePlan.dir, plan.leftOut));
};
