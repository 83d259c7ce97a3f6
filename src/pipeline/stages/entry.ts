import type { Agent } from '../../agents/agent.ts';
import { placesOf } from '../../agents/from-entry/home.ts';
import { takeOption } from '../../agents/options.ts';
import { agentOf } from '../../agents/table.ts';
import { fill, fillEnv, optionOf } from '../../agents/templates.ts';
import { UsageError } from '../../base/errors.ts';
import { ownArgs, type Plan, type Stage, withArgs, withEnv } from '../plan.ts';

/** Completes the arguments of the agent's entry, now that the workspace is known, and passes `--model` on. */
export const applyEntry: Stage = (plan, { request: { model } }) => {
  const agent = agentOf(plan);
  if (!agent && model !== undefined) {
    const cure = 'Give the command its own option for that, or define it as an agent with model_args.';
    throw new UsageError('--model is for an agent, and this launch starts none', cure);
  }
  if (!agent) return plan;
  const args = fill(agent.entry.args, placesOf(agent.entry, plan));
  const filled = { ...plan, argv: plan.argv.toSpliced(plan.ownArgsAt, args.length, ...args) };
  return model === undefined ? filled : withModel(filled, agent, model);
};

function withModel(plan: Plan, { name, entry }: Agent, model: string): Plan {
  if (!/^[^\s-][^\p{Cc}]*$/u.test(model)) {
    throw new UsageError(`${JSON.stringify(model)} is not a model's name`, `Give --model one that ${name} knows.`);
  }
  if (!entry.model_args?.length && !entry.model_env?.length) {
    throw new UsageError(
      `sandmux does not know how to choose a model for ${name}`,
      `Set agents.${name}.model_args, for example to ["--model", "{model}"], or agents.${name}.model_env.`,
    );
  }
  // The same option in `args` would win over this one, or be refused as given twice.
  const option = optionOf(entry.model_args);
  const { rest } = takeOption(ownArgs(plan), option === '--model' ? [option, '-m'] : [option ?? []].flat());
  const cleared = { ...plan, argv: [...plan.argv.slice(0, plan.ownArgsAt), ...rest] };
  return withEnv(withArgs(cleared, fill(entry.model_args, { model })), fillEnv(entry.model_env, { model }));
}
