import { hasOption } from '../../agents/options.ts';
import { agentOf, agentsIn } from '../../agents/table.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { ownArgs, type Stage, withArgs } from '../plan.ts';

/** Switches the agent's permission prompts off in a sandbox, unless told not to. On the host only a flag changes them. */
export const skipPermissionPrompts: Stage = (plan, { request }) => {
  const wanted = request.yolo ?? (isSandboxed(plan) ? plan.settings.yolo : undefined);
  if (wanted === undefined) return plan;
  const yolo = plan.homePlan?.ownMode.includes(plan.agent ?? '') ? undefined : agentOf(plan)?.yolo;
  const args = yolo && !hasOption(ownArgs(plan), yolo.unless) ? yolo[wanted ? 'args' : 'off'] : [];
  // Variables also reach the further agents that are started by hand. Those that the user set have the last word.
  const variables = wanted ? agentsIn(plan).map((agent) => agent.yolo.env) : [];
  return withArgs({ ...plan, env: Object.assign({}, ...variables, plan.env) as typeof plan.env }, args);
};
