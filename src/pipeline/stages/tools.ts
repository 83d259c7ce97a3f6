import type { Agent } from '../../agents/agent.ts';
import { agentsIn } from '../../agents/table.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { withHomeFile } from '../home-files.ts';
import { type Plan, type Stage, withArgs, withEnv, withWarnings } from '../plan.ts';

/** Takes away the profile's disallowed tools and, under `denied`, those that reach the web from the provider's side. */
export const disallowTools: Stage = (plan) => {
  if (isSandboxed(plan)) return agentsIn(plan).reduce(restrict, plan);
  const unenforced = plan.agent !== null && plan.settings.disallowed_tools.length > 0;
  return unenforced ? withWarnings(plan, 'disallowed_tools is not applied on the host') : plan;
};

function restrict(start: Plan, agent: Agent): Plan {
  const bypassing = start.network.mode === 'denied' ? agent.providerTools : [];
  const names = [...new Set([...start.settings.disallowed_tools, ...bypassing])];
  if (names.length === 0) return start;
  const settings = start.homePlan?.settings[agent.ownSettings.file] ?? {};
  const { args = [], env, files = {}, unsupported = [] } = agent.disallowTools(names, { ...start, settings });
  let plan = withEnv(start, env);
  for (const [path, content] of Object.entries(files)) plan = withHomeFile(plan, path, content);
  if (unsupported.length > 0) {
    plan = withWarnings(
      plan,
      `${agent.title} has no way to switch off ${unsupported.join(', ')}, so it can still use that`,
    );
  }
  if (agent.name === plan.agent) return withArgs(plan, args);
  if (args.length === 0) return plan;
  return withWarnings(plan, `started by hand in this sandbox, ${agent.title} can still use ${names.join(', ')}`);
}
