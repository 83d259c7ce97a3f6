import { randomUUID } from 'node:crypto';
import { type Conversations, inHome, type Steering } from '../../agents/conversations.ts';
import type { Env } from '../../base/env.ts';
import { type ConversationPlan, isConversationId } from '../conversation.ts';
import { ownArgs, type Plan, withArgs, withEnv } from '../plan.ts';
import { withoutSetup } from '../stages/setup.ts';
import { argsForResume } from './arguments.ts';
import { historyOf } from './history.ts';

interface Progress {
  conversation: ConversationPlan | undefined;
  /** Whether anything was entered, or any work done, since the plan was started. */
  wasUsed: boolean;
}

/**
 * The plan that starts the same sandbox again, with no `setup` and in the conversation that it is in now. An agent to
 * which nothing has been said begins a new one. `undefined` means that the conversation could not be found again.
 */
export function planToWake(
  launched: Plan,
  conversations: Conversations,
  { conversation, wasUsed }: Progress,
  env: Env,
): Plan | undefined {
  const first = launched.conversation;
  if (!first) return undefined;
  const history = historyOf(launched, conversations, env);
  const resume = ({ id, used }: ConversationPlan = {}): Steering | undefined =>
    used && isConversationId(id) ? conversations.resume(id, history) : undefined;
  const earlier = first.used ? resume(first) : conversations.begin(first.id ?? '');
  if (!earlier) return undefined;
  const plan = withoutSetup(launched);
  const own = argsForResume(ownArgs(plan), conversations.picks);
  const steered = (steering: Steering): Plan =>
    steerAgain(plan, inHome(earlier, plan.home), inHome(steering, plan.home), own);
  if (!wasUsed && !first.used && own.length === ownArgs(plan).length) {
    const id = randomUUID();
    return { ...steered(conversations.begin(id)), conversation: { ...first, id: first.id && id } };
  }
  const steering = resume(conversation);
  return steering && { ...steered(steering), conversation };
}

function steerAgain(plan: Plan, earlier: Steering, { args, env, subcommand = [] }: Steering, own: string[]): Plan {
  const [program = '', ...added] = plan.argv.slice(0, plan.ownArgsAt);
  const start = [program, ...subcommand, ...without(without(added, earlier.subcommand), earlier.args)];
  return withEnv(withArgs({ ...plan, argv: [...start, ...own], ownArgsAt: start.length }, args), env);
}

function without(words: string[], run: string[] = []): string[] {
  const at = words.findIndex((_, start) => run.every((word, offset) => words[start + offset] === word));
  return at < 0 ? words : words.toSpliced(at, run.length);
}
