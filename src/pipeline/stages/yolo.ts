import { hasOption } from '../../agents/options.ts';
import { findAgent } from '../../agents/table.ts';
import { isSandboxed, ownArgs, type Stage, withArgs } from '../plan.ts';

/** Switches the agent's permission prompts off: in a sandbox unless told not to, and on the host only by `--yolo`. */
export const skipPermissionPrompts: Stage = (plan, { request }) => {
  if (!(request.yolo ?? (isSandboxed(plan) && plan.settings.yolo))) return plan;
  // Variables also reach the further agents that are started by hand. Those that the user set have the last word.
  const env = Object.assign({}, ...plan.agents.map((name) => findAgent(name)?.yolo.env), plan.env) as typeof plan.env;
  const yolo = findAgent(plan.agent)?.yolo;
  return withArgs({ ...plan, env }, yolo && !hasOption(ownArgs(plan), yolo.unless) ? yolo.args : []);
};
