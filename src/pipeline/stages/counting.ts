import { randomUUID } from 'node:crypto';
import type { Conversations } from '../../agents/conversations.ts';
import { hasOption } from '../../agents/options.ts';
import { agentOf } from '../../agents/table.ts';
import type { SignInContext } from '../credentials/sign-in.ts';
import { ownArgs, type Plan, type Stage, withArgs, withWarnings } from '../plan.ts';
import { withFollower } from '../resume/history.ts';

const NO_MODEL_CALL = ['-h', '--help', '--version'];

/** Decides how the tokens of agents whose keys are not hidden are counted, and warns of limits that miss some. */
export const planCounting: Stage = (plan, { signingIn }: SignInContext) => {
  if (signingIn) return plan;
  const open = plan.agents.filter((name) => !plan.brokered?.includes(name));
  const conversations = open.includes(plan.agent ?? '') ? agentOf(plan)?.interaction.conversations : undefined;
  if (conversations && hasOption(ownArgs(plan), NO_MODEL_CALL)) return plan;
  const next = conversations ? withTranscript(plan, conversations) : plan;
  const uncounted = open.filter((name) => !next.transcript || name !== plan.agent);
  const { maxTokens, maxCostUsd } = plan.limits;
  const limits = [...(maxTokens === null ? [] : ['max_tokens']), ...(maxCostUsd === null ? [] : ['max_cost'])];
  const warnings = limits.map(
    (limit) =>
      `${limit} is not enforced for ${uncounted.join(', ')}: here its tokens can be counted only if its key is hidden`,
  );
  return withWarnings({ ...next, uncounted }, ...(uncounted.length > 0 ? warnings : []));
};

/** A transcript is found by its conversation's id. A launch that cannot be resumed has none yet, and gets one here. */
function withTranscript(plan: Plan, conversations: Conversations): Plan {
  const { transcripts, otherUses, picks, follow, begin } = conversations;
  if (!transcripts) return plan;
  if (plan.conversation) return { ...plan, transcript: {} };
  const has = (options: string[]): boolean => hasOption(ownArgs(plan), options);
  const isHeadless = has(transcripts.headless);
  if (!follow || (has(otherUses) && !isHeadless)) return plan;
  if (has([...picks.flags, ...picks.withValue])) return withFollower({ ...plan, transcript: {} }, conversations);
  const id = randomUUID();
  const begun = withArgs({ ...plan, transcript: { id } }, begin(id).args);
  return isHeadless ? begun : withFollower(begun, conversations);
}
