import { randomUUID } from 'node:crypto';
import { type Conversations, inHome, type Steering } from '../../agents/conversations.ts';
import { hasOption } from '../../agents/options.ts';
import { agentOf } from '../../agents/table.ts';
import type { History } from '../../agents/transcripts.ts';
import type { Env } from '../../base/env.ts';
import { normalizePrompt } from '../../base/prompt-text.ts';
import { isSandboxed } from '../../runtimes/traits.ts';
import { type ConversationPlan, instructionDigest, isConversationId } from '../conversation.ts';
import { type Context, ownArgs, type Plan, type Stage, withArgs, withEnv, withWarnings } from '../plan.ts';
import { argsForResume, withFirstPrompt } from '../resume/arguments.ts';
import { historyOf, withFollower } from '../resume/history.ts';

/** Puts a restarted agent back into the session's own conversation, and starts any other so that it can be. */
export const resumeConversation: Stage = async (plan, context) => {
  const { request, previous } = context;
  if (previous ? previous.fresh || !previous.conversation?.copyOf : request.adopt === undefined) {
    return steerConversation(plan, context, historyOf);
  }
  const { planCopy } = await import('../resume/copy.ts');
  const { conversation, history } = planCopy(plan, context);
  return steerConversation(plan, { ...context, previous: { conversation, fresh: false } }, () => history);
};

type FindHistory = (plan: Plan, conversations: Conversations, env: Env) => History;

function steerConversation(plan: Plan, { request, env, purpose, previous }: Context, findHistory: FindHistory): Plan {
  if (purpose === 'inline') return request.prompt === undefined ? plan : withFirstPrompt(plan, request.prompt);
  // A bad prompt is refused before anything is made for it.
  if (request.prompt !== undefined) normalizePrompt(request.prompt);
  const agent = agentOf(plan);
  if (!agent) return plan;
  const { conversations } = agent.interaction;
  const wanted = previous !== undefined && !previous.fresh;
  if (!conversations)
    return wanted ? withWarnings(plan, `sandmux cannot resume ${agent.name}, so it starts afresh.`) : plan;
  if (hasOption(ownArgs(plan), conversations.otherUses)) return plan;

  const resumed = wanted && resume(plan, conversations, findHistory(plan, conversations, env), previous.conversation);
  const latest = `${agent.name} resumes its latest conversation in this home, which may be another session's.`;
  if (resumed)
    return withWarnings(withFollower(resumed, conversations), ...(conversations.takesLatest ? [latest] : []));
  const picked = hasOption(ownArgs(plan), [...conversations.picks.flags, ...conversations.picks.withValue]);
  const start = previous?.fresh && picked ? withOwnArgs(plan, argsForResume(ownArgs(plan), conversations.picks)) : plan;
  const begun = withFollower(begin(start, conversations, picked && !previous?.fresh), conversations);
  return wanted && !picked
    ? withWarnings(begun, `There is no conversation to resume, so ${agent.name} starts afresh.`)
    : begun;
}

function begin(plan: Plan, conversations: Conversations, pickedByUser: boolean): Plan {
  const id = randomUUID();
  const conversation = { instruction: presentInstruction(plan) };
  if (conversations.idInTitle) return { ...steer(plan, conversations.begin(id)), conversation };
  if (pickedByUser) return { ...plan, conversation };
  return { ...steer(plan, conversations.begin(id)), conversation: { ...conversation, id } };
}

function resume(
  plan: Plan,
  conversations: Conversations,
  history: History,
  earlier: ConversationPlan = {},
): Plan | undefined {
  const { id, used, instruction, copyOf } = earlier;
  const steering = used && isConversationId(id) && conversations.resume(id, history);
  if (!steering) return undefined;
  const rest = withOwnArgs(plan, argsForResume(ownArgs(plan), conversations.picks));
  const resumed = { ...steer(rest, steering), conversation: { id, used, instruction, copyOf } };
  if (instruction === presentInstruction(plan)) return resumed;
  if (conversations.renewInstruction) return withArgs(resumed, conversations.renewInstruction);
  return withWarnings(
    { ...resumed, conversation: { ...resumed.conversation, staleInstruction: true } },
    `The instruction has changed, but ${plan.agent} keeps the one that a conversation began with. ` +
      'Restart with --fresh to begin a new conversation with it.',
  );
}

function presentInstruction(plan: Plan): string | undefined {
  const isPassed = isSandboxed(plan) && agentOf(plan)?.instruction;
  return isPassed ? instructionDigest(plan.settings.custom_instruction) : undefined;
}

function steer(plan: Plan, steering: Steering): Plan {
  const { args, env, subcommand = [] } = inHome(steering, plan.home);
  const argv = plan.argv.toSpliced(1, 0, ...subcommand);
  return withEnv(withArgs({ ...plan, argv, ownArgsAt: plan.ownArgsAt + subcommand.length }, args), env);
}

function withOwnArgs(plan: Plan, args: string[]): Plan {
  return { ...plan, argv: [...plan.argv.slice(0, plan.ownArgsAt), ...args] };
}
